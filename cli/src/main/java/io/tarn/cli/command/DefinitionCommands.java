package io.tarn.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.DefinitionFile;
import io.tarn.cli.client.DryRun;
import io.tarn.cli.client.Export;
import io.tarn.cli.client.Reports;
import io.tarn.cli.client.Target;
import io.tarn.common.json.Json;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Make and show definitions. */
final class DefinitionCommands {
    private static final List<String> LISTABLE = Stream.concat(
                    RemovalCommands.DELETABLE.stream(), Stream.of("incidents", "members", "audit"))
            .toList();

    private DefinitionCommands() {}

    @Command(
            description = "Creates or updates the connections, jobs, layers, loads and alerts in a YAML file.",
            footer = """
                      tarn apply shop.yaml
                      tarn apply --dry-run shop.yaml

                    A file that goes from MySQL to a gold table:
                      connections:
                        shop: {type: mysql, host: db.example.com, user: tarn, password: "$${SHOP_PASSWORD}"}
                      jobs:
                        copy: {source: shop, database: shop}
                      layers:
                        sales:
                          kind: gold
                          table: gold.sales
                          from: copy_shop.orders
                          dimensions: [status]
                          measures: {orders: count(), revenue: sum(total)}\
                    """)
    static int apply(
            @Mixin Client client,
            @Parameters(paramLabel = "FILE", description = "- reads standard input.") String file,
            @Option(names = "--dry-run", description = "Checks it and shows the differences, but changes nothing.")
                    boolean dryRun,
            @Option(names = "--exit-code", description = "A dry run that exits with 1 if there are differences.")
                    boolean exitCode) {
        List<DefinitionFile.Definition> definitions = Input.definitions(file, client.environment());
        ApiClient api = client.api();
        if (dryRun || exitCode) {
            DryRun run = new DryRun(api, definitions);
            client.print(run.steps(), run::report);
            return Client.exitStatus(!exitCode || run.changesNothing());
        }
        for (DefinitionFile.Definition definition : definitions) {
            definition.applyTo(api);
            client.say("Applied " + definition.path());
        }
        if (client.json) {
            System.out.println(Json.write(Map.of(
                    "applied",
                    definitions.stream().map(DefinitionFile.Definition::path).toList())));
        }
        return 0;
    }

    @Command(
            description =
                    "Prints definitions as a file for `tarn apply`. Secrets are masked, which keeps them in this Tarn.",
            footer = {
                "  tarn export > all.yaml",
                "  tarn export layers jobs/shop",
                "  tarn export --variables > other-tarn.yaml"
            })
    static void export(
            @Mixin Client client,
            @Parameters(paramLabel = "KIND[/NAME]", arity = "0..*", description = "Default: all.") @Nullable
                    List<String> wanted,
            @Option(names = "--variables", description = "Writes a variable in place of each secret.")
                    boolean variables) {
        Export export = new Export(variables);
        for (String each : requireNonNullElse(wanted, DefinitionFile.KINDS)) {
            if (DefinitionFile.KINDS.contains(each)) {
                client.get("/" + each).forEach(resource -> export.add(each, resource));
            } else {
                Target target = Target.only(client.api(), List.of(each), DefinitionFile.KINDS);
                export.add(target.kind(), client.get(target.path()));
            }
        }
        client.print(export.file());
    }

    @Command(
            description = "Lists things of one kind.",
            footer = {"  tarn list connections", "  tarn list audit --limit 20 --json"})
    static void list(
            @Mixin Client client,
            @Parameters(
                            paramLabel = "KIND",
                            completionCandidates = Kinds.class,
                            description = "${COMPLETION-CANDIDATES}")
                    String word,
            @Mixin Paging paging) {
        String kind = Target.kind(word, LISTABLE);
        paging.print(client, "/" + kind, list -> Reports.list(kind, list));
    }

    @Command(description = "Shows one definition and its whole status.", footer = "  tarn show connections/shop")
    static void show(@Mixin Client client, @Mixin Named named) {
        List<String> kinds = List.of("jobs", "layers", "loads", "connections", "alerts", "users", "catalog-clients");
        client.print(client.get(named.among(client, kinds).path()));
    }

    static final class Kinds implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return LISTABLE.iterator();
        }
    }
}
