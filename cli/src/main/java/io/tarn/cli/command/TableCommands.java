package io.tarn.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.JsonText;
import io.tarn.cli.client.Progress;
import io.tarn.common.problem.TarnException;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Show and tend the lake's tables. */
final class TableCommands {
    private static final String TABLE = "NAMESPACE.TABLE";

    enum Part {
        PARTITIONS,
        FILES,
        SNAPSHOTS
    }

    private TableCommands() {}

    @Command(
            description = "Lists the lake's namespaces, or the tables in one.",
            footer = {"  tarn tables", "  tarn tables shop"})
    static void tables(
            @Mixin Client client,
            @Parameters(paramLabel = "NAMESPACE", arity = "0..1") @Nullable String namespace,
            @Mixin Paging paging) {
        paging.print(client, namespace == null ? "/namespaces" : ApiClient.path("namespaces", namespace) + "/tables");
    }

    @Command(
            description = "Shows a lake table's columns, tags and health, or a list of its parts.",
            footer = {"  tarn describe shop.orders", "  tarn describe shop.orders snapshots --limit 5"})
    static void describe(
            @Mixin Client client,
            @Parameters(paramLabel = TABLE) String table,
            @Parameters(paramLabel = "PART", arity = "0..1", description = "partitions, files or snapshots.") @Nullable
                    Part part,
            @Mixin Paging paging) {
        if (part != null) {
            paging.print(client, path(table) + "/" + part.name().toLowerCase(Locale.ROOT));
            return;
        }
        JsonNode description = client.get(path(table));
        client.print(
                description,
                () -> JsonText.of(description.path("columns")) + "\n\n"
                        + JsonText.of(description.<ObjectNode>deepCopy().without("columns")));
    }

    @Command(
            description = "Names a snapshot of a lake table, which keeps it from expiring.",
            footer = {
                "  tarn tag shop.orders month_end --expires-after 400d",
                "  tarn tag shop.orders month_end --delete"
            })
    static void tag(
            @Mixin Client client,
            @Parameters(paramLabel = TABLE) String table,
            @Parameters(paramLabel = "TAG") String tag,
            @Option(names = "--snapshot", paramLabel = "ID", description = "Default: the current one.") @Nullable
                    Long snapshot,
            @Option(names = "--expires-after", paramLabel = "TIME", description = "Default: never.") @Nullable
                    String expiresAfter,
            @Option(names = "--delete", description = "Removes the tag.") boolean delete) {
        String path = path(table) + ApiClient.path("tags", tag);
        if (delete) {
            client.api().call("DELETE", path, null);
            client.print(Map.of("deleted", tag), () -> "Deleted the tag " + tag + ".");
        } else {
            client.print(client.api().call("PUT", path, new Tag(snapshot, expiresAfter)));
        }
    }

    @Command(description = "Merges a lake table's small files now.", footer = "  tarn compact shop.orders")
    static void compact(@Mixin Client client, @Parameters(paramLabel = TABLE) String table) {
        client.print(Progress.of("Compacting", () -> client.post(path(table) + "/compact")));
    }

    @Command(
            description = "Erases a lake table's deleted rows from its files, and its history with them.",
            footer = "  tarn purge shop.customers")
    static void purge(@Mixin Client client, @Parameters(paramLabel = TABLE) String table, @Mixin Consent consent) {
        client.say("%s has %s snapshots. Time travel to the earlier ones ends; its present rows stay."
                .formatted(table, client.get(path(table)).at("/health/snapshots")));
        consent.require("Purge " + table + "?");
        client.print(Progress.of("Purging", () -> client.post(path(table) + "/purge")));
    }

    private static String path(String table) {
        String[] parts = table.split("\\.", 2);
        if (parts.length < 2 || parts[0].isEmpty() || parts[1].isEmpty()) {
            throw TarnException.invalid("'%s' does not name a lake table. Write namespace.table.".formatted(table));
        }
        return ApiClient.path("namespaces", parts[0]) + ApiClient.path("tables", parts[1]);
    }

    private record Tag(@Nullable Long snapshotId, @Nullable String expiresAfter) {}
}
