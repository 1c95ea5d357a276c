package io.tarn.cli.command;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.DefinitionFile;
import io.tarn.cli.client.DryRun;
import io.tarn.cli.client.Export;
import io.tarn.cli.client.JsonText;
import io.tarn.cli.client.Progress;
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

/** Make, show and remove definitions. */
final class DefinitionCommands {
    private static final List<String> DELETABLE = Stream.concat(
                    DefinitionFile.KINDS.stream(), Stream.of("users", "tokens", "catalog-clients"))
            .toList();
    private static final List<String> LISTABLE = Stream.concat(
                    DELETABLE.stream(), Stream.of("incidents", "members", "audit"))
            .toList();

    private DefinitionCommands() {}

    @Command(
            description = "Creates or updates the connections, jobs, layers, loads and alerts in a YAML file.",
            footer = {"  tarn apply shop.yaml", "  tarn apply --dry-run shop.yaml"})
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
        JsonNode list = client.get(paging.of("/" + kind));
        client.print(list, () -> Reports.list(kind, list));
    }

    @Command(description = "Shows one definition and its whole status.", footer = "  tarn show connections/shop")
    static void show(@Mixin Client client, @Mixin Named named) {
        List<String> kinds = List.of("jobs", "layers", "loads", "connections", "alerts", "users", "catalog-clients");
        client.print(client.get(named.among(client, kinds).path()));
    }

    @Command(
            description = "Stops and removes a definition. Its data stays, unless you add --purge.",
            footer = {"  tarn delete jobs/shop", "  tarn delete layers/revenue --purge", "  tarn delete tokens/ci"})
    static void delete(
            @Mixin Client client,
            @Mixin Named named,
            @Option(
                            names = "--purge",
                            description = "Removes the tables of a job, layer or load too, after showing them.")
                    boolean purge,
            @Mixin Consent consent) {
        Target target = Target.given(named.words, purge ? Target.WORKERS : DELETABLE)
                .orElseGet(() -> Target.only(client.api(), named.words, purge ? Target.WORKERS : DefinitionFile.KINDS));
        JsonNode removed = purge
                ? showData(client, target, consent, "Delete " + target + " and its data?")
                : Json.MAPPER.createArrayNode();
        Progress.of("Deleting", () -> client.api().call("DELETE", target.path() + (purge ? "?purge=true" : ""), null));
        client.print(
                Map.of("deleted", target.toString(), "removed", removed),
                () -> "Deleted " + target
                        + (purge
                                ? " and its data."
                                : Target.WORKERS.contains(target.kind()) ? ". Its data stays." : "."));
    }

    @Command(
            description = "Removes the tables of a job, layer or load, after showing them, and starts it afresh.",
            footer = {"  tarn reset jobs/shop", "  tarn reset loads/clicks --yes"})
    static void reset(@Mixin Client client, @Mixin Named named, @Mixin Consent consent) {
        Target target = Target.only(client.api(), named.words, Target.WORKERS);
        JsonNode removed = showData(
                client,
                target,
                consent,
                "Reset %s? What its source no longer has will not come back.".formatted(target));
        JsonNode status = Progress.of("Resetting", () -> client.post(target.path() + "/reset"));
        client.print(
                Map.of("reset", target.toString(), "removed", removed, "status", status),
                () -> "Reset %s. It is %s."
                        .formatted(target, status.path("state").asText()));
    }

    private static JsonNode showData(Client client, Target target, Consent consent, String question) {
        JsonNode tables = client.get(target.path() + "/data");
        client.say(
                tables.isEmpty()
                        ? target + " has no tables."
                        : "This removes, with all history:\n"
                                + JsonText.table(tables, List.of("connection", "table", "rows", "bytes", "removal"))
                                        .indent(2)
                                        .stripTrailing());
        consent.require(question);
        return tables;
    }

    static final class Kinds implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return LISTABLE.iterator();
        }
    }
}
