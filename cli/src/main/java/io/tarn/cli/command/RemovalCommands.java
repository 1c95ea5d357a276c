package io.tarn.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.DefinitionFile;
import io.tarn.cli.client.JsonText;
import io.tarn.cli.client.Progress;
import io.tarn.cli.client.Target;
import io.tarn.common.json.Json;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Remove definitions, and data after showing it. */
final class RemovalCommands {
    static final List<String> DELETABLE = Stream.concat(
                    DefinitionFile.KINDS.stream(), Stream.of("users", "tokens", "catalog-clients"))
            .toList();

    private RemovalCommands() {}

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
}
