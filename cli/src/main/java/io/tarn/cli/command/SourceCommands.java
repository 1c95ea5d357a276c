package io.tarn.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.DefinitionFile;
import io.tarn.cli.client.JsonText;
import io.tarn.cli.client.Target;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Look into outside systems, before or after something is defined on them. */
final class SourceCommands {
    private SourceCommands() {}

    @Command(
            description = "Tests a connection, or sends a test of an alert. Exits with 1 if a finding is a failure.",
            footer = {"  tarn check shop", "  tarn check alerts/on-call"})
    static int check(@Mixin Client client, @Mixin Named named) {
        Target target = named.among(client, List.of("connections", "alerts"));
        JsonNode report = client.post(target.path() + "/test");
        if (report.isMissingNode()) {
            client.print(Map.of("ok", true), () -> "The test was delivered.");
        } else {
            client.print(report, () -> JsonText.of(report.has("findings") ? report.get("findings") : report));
        }
        return Client.exitStatus(report.path("ok").asBoolean(true));
    }

    @Command(
            description = "Lists a connection's databases, tables, columns, topics, buckets or objects.",
            footer = {
                "  tarn browse shop",
                "  tarn browse shop demo_db orders",
                "  tarn browse landing s3://raw/orders/"
            })
    static void browse(
            @Mixin Client client,
            @Parameters(paramLabel = "CONNECTION") String connection,
            @Parameters(paramLabel = "DATABASE", arity = "0..1", description = "Or an S3 path.") @Nullable
                    String database,
            @Parameters(paramLabel = "TABLE", arity = "0..1") @Nullable String table,
            @Mixin Paging paging) {
        String path = ApiClient.path("connections", connection);
        String list = switch (client.get(path).at("/definition/type").asText()) {
            case "kafka" -> "/topics";
            case "s3" -> database == null ? "/buckets" : "/objects?path=" + ApiClient.encoded(database);
            default -> database == null ? "/databases" : ApiClient.path("databases", database) + "/tables";
        };
        if (table == null) {
            paging.print(client, path + list);
            return;
        }
        JsonNode found = client.get(path + list)
                .valueStream()
                .filter(each -> each.path("name").asText().equals(table))
                .findFirst()
                .orElseThrow(() -> new TarnException(
                        ErrorCode.UNKNOWN_TABLE,
                        "'%s' has no table '%s'. Leave it out to see those it has.".formatted(database, table)));
        client.print(found, () -> JsonText.of(found.has("columns") ? found.get("columns") : found));
    }

    @Command(
            description = "Shows what a load would write, or the tables that a mirror would make. Changes nothing.",
            footer = {"  tarn preview loads/clicks", "  tarn preview loads/clicks --file draft.yaml"})
    static void preview(
            @Mixin Client client,
            @Mixin Named named,
            @Option(names = "--file", paramLabel = "FILE", description = "Takes the definition from there.") @Nullable
                    String file) {
        List<String> kinds = List.of("loads", "jobs");
        if (file == null) {
            client.print(client.post(named.among(client, kinds).path() + "/preview"));
            return;
        }
        String wanted = String.join("/", named.words);
        DefinitionFile.Definition draft = Input.definitions(file, client.environment()).stream()
                .filter(each -> kinds.contains(each.kind())
                        && List.of(each.name(), each.path()).contains(wanted.replaceFirst("^(load|job)/", "$1s/")))
                .findFirst()
                .orElseThrow(() -> TarnException.invalid(
                        "%s defines no load or job '%s'. Name one of its own.".formatted(file, wanted)));
        client.print(client.api().call("POST", ApiClient.path(draft.kind(), draft.name()) + "/preview", draft.body()));
    }
}
