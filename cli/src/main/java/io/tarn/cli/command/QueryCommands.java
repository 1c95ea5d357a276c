package io.tarn.cli.command;

import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.LevelComparison;
import io.tarn.cli.client.Progress;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Ask the data questions. */
final class QueryCommands {
    private QueryCommands() {}

    @Command(
            description = "Runs a ClickHouse query. Lake tables are named namespace.table.",
            footer = {
                "  tarn sql \"SELECT count() FROM shop.orders\"",
                "  tarn sql \"SELECT * FROM shop.orders WHERE id = {id:Int32}\" --param id=7",
                "  tarn sql --format parquet - < query.sql > result.parquet"
            })
    static void sql(
            @Mixin Client client,
            @Parameters(paramLabel = "TEXT", description = "- reads standard input.") String text,
            @Option(names = "--format", paramLabel = "FORMAT", description = "Streams json, jsonl, csv or parquet.")
                    @Nullable
                    String format,
            @Option(names = "--param", paramLabel = "NAME=VALUE", description = "The value of a placeholder.") @Nullable
                    Map<String, String> parameters,
            @Option(names = "--timeout", paramLabel = "TIME", description = "Default: 5m.") @Nullable String timeout,
            @Option(names = "--max-rows", paramLabel = "N", description = "A larger result is an error.") @Nullable
                    Long maxRows) {
        Query query = new Query(Input.text(text), format, parameters, timeout, maxRows);
        if (format == null && !client.json) {
            client.printRows(Progress.of("Querying", () -> client.api().call("POST", "/sql", query)));
        } else {
            Client.warn(client.api().download("POST", "/sql", query, Output.standard()));
        }
    }

    @Command(
            description = "Shows a gold layer's measures at a coarser grain.",
            footer = "  tarn rollup revenue --by month,status")
    static void rollup(
            @Mixin Client client,
            @Parameters(paramLabel = "LAYER") String layer,
            @Option(names = "--by", paramLabel = "DIMENSIONS", defaultValue = "", description = "Default: the total.")
                    String by) {
        client.printRows(client.get(ApiClient.path("layers", layer) + "/rollup?by=" + ApiClient.encoded(by)));
    }

    @Command(
            description = "Asks the same questions of raw, silver and gold. Exits with 1 if the answers differ.",
            footer = "  tarn compare revenue")
    static int compare(
            @Mixin Client client,
            @Parameters(paramLabel = "LAYER", arity = "0..1", description = "Default: all gold layers with measures.")
                    @Nullable
                    String layer) {
        LevelComparison comparison = Progress.of("Comparing", () -> new LevelComparison(client.api(), layer));
        client.print(Map.of("equal", comparison.agree(), "questions", comparison.findings()), comparison::report);
        return Client.exitStatus(comparison.agree());
    }

    /** The server knows the defaults. */
    private record Query(
            String sql,
            @Nullable String format,
            @Nullable Map<String, String> parameters,
            @Nullable String timeout,
            @Nullable Long maxRows) {}
}
