package io.tarn.cli.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.job.JobStatus;
import io.tarn.common.job.Verification;
import io.tarn.common.json.Json;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.query.UsedSnapshot;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The API's replies as text for people. */
public final class Reports {
    private Reports() {}

    /** The reply to {@code GET /KIND}. */
    public static String list(String kind, JsonNode list) {
        return switch (kind) {
            case "jobs" -> jobs(List.of(ApiClient.as(ApiClient.Job[].class, list)));
            case "layers" -> layers(List.of(ApiClient.as(ApiClient.Layer[].class, list)));
            case "loads" -> loads(List.of(ApiClient.as(ApiClient.Load[].class, list)));
            case "connections" ->
                JsonText.table(
                        list, List.of("name", "definition/type", "status/jobs", "status/loads", "definition/comment"));
            case "alerts" ->
                JsonText.table(list, List.of("name", "definition/type", "definition/events", "definition/only"));
            default -> JsonText.of(list);
        };
    }

    /** The reply to {@code GET /KIND/NAME} of a job, layer or load. */
    public static String resource(Target target, JsonNode resource) {
        if (target.isJob()) {
            return status(
                    target.name(), ApiClient.as(ApiClient.Job.class, resource).status());
        }
        return target.isLayer()
                ? layers(List.of(ApiClient.as(ApiClient.Layer.class, resource)))
                : loads(List.of(ApiClient.as(ApiClient.Load.class, resource)));
    }

    public static String events(JsonNode events) {
        return JsonText.table(events, List.of("at", "level", "table", "message"));
    }

    private static String jobs(List<ApiClient.Job> jobs) {
        if (jobs.isEmpty()) {
            return "There are no jobs. Make one with `tarn replicate URL` or `tarn apply FILE`.";
        }
        return TextTable.of(
                List.of("JOB", "STATE", "TABLES", "LAG", "ERROR"),
                jobs.stream()
                        .map(job -> List.of(
                                job.name(),
                                word(job.status().state()),
                                Integer.toString(job.status().tables().size()),
                                seconds(job.status().lagSeconds()),
                                requireNonNullElse(job.status().error(), "")))
                        .toList());
    }

    public static String layers(List<ApiClient.Layer> layers) {
        StringJoiner text = new StringJoiner("\n");
        text.add(TextTable.of(
                List.of("LAYER", "TABLE", "STATE", "LAG", "LAST REFRESH", "WHY"),
                layers.stream().map(Reports::layer).toList()));
        for (ApiClient.Layer layer : layers) {
            layer.status().warnings().forEach(warning -> text.add(warning(layer.name() + ": " + warning)));
        }
        return text.toString();
    }

    public static String warning(String text) {
        return "Warning: " + TextTable.printable(text);
    }

    public static String loads(List<ApiClient.Load> loads) {
        return TextTable.of(
                List.of("LOAD", "FROM", "INTO", "STATE", "ROWS", "DEAD LETTERS", "LAG", "WHY"),
                loads.stream()
                        .map(load -> List.of(
                                load.name(),
                                load.definition().from().address(),
                                load.definition().into().table(),
                                word(load.status().state()),
                                Long.toString(load.status().rows()),
                                Long.toString(load.status().deadLetters()),
                                seconds(load.status().lagSeconds()),
                                requireNonNullElse(load.status().error(), "")))
                        .toList());
    }

    private static List<String> layer(ApiClient.Layer layer) {
        LayerStatus status = layer.status();
        LayerStatus.Refresh last = status.lastRefresh();
        return List.of(
                layer.name(),
                layer.definition().path("table").asText(),
                word(status.state()),
                seconds(status.lagSeconds()),
                last == null ? "-" : word(last.method()) + ", " + seconds(last.seconds()),
                requireNonNullElse(status.error(), last == null ? "" : last.reason()));
    }

    public static String status(String job, JobStatus status) {
        StringJoiner text = new StringJoiner("\n").add(job + ": " + word(status.state()));
        if (status.error() != null) {
            text.add("Error: " + status.error());
        }
        if (status.lastCommitAt() != null) {
            text.add("Last commit: %s, position %s, lag %s"
                    .formatted(
                            status.lastCommitAt().truncatedTo(ChronoUnit.SECONDS),
                            requireNonNullElse(status.position(), "-"),
                            seconds(status.lagSeconds())));
        }
        List<List<String>> tables = new ArrayList<>();
        new TreeMap<>(status.tables())
                .forEach((name, table) -> tables.add(List.of(
                        name,
                        table.namespace() + "." + table.destination(),
                        word(table.state()),
                        Long.toString(table.snapshotRows()),
                        Long.toString(table.changes()),
                        Integer.toString(table.reloads()),
                        requireNonNullElse(table.reason(), ""))));
        if (!tables.isEmpty()) {
            text.add(TextTable.of(
                    List.of("TABLE", "IN THE LAKE", "STATE", "LOADED", "CHANGES", "RELOADS", "REASON"), tables));
        }
        return text.toString();
    }

    public static String verification(String job, Verification result) {
        List<List<String>> tables = new ArrayList<>();
        List<List<String>> keys = new ArrayList<>();
        new TreeMap<>(result.tables()).forEach((name, table) -> {
            tables.add(List.of(
                    name,
                    Long.toString(table.sourceRows()),
                    Long.toString(table.lakeRows()),
                    Long.toString(table.differing())));
            table.differences().forEach(row -> keys.add(List.of(name, word(row.kind()), Json.write(row.key()))));
            if (table.problem() != null) {
                keys.add(List.of(name, "unlike", table.problem()));
            }
            if (table.differing() > table.differences().size()) {
                keys.add(List.of(
                        name,
                        "",
                        "and %d more"
                                .formatted(
                                        table.differing() - table.differences().size())));
            }
        });
        StringJoiner text = new StringJoiner("\n\n");
        text.add(TextTable.of(List.of("TABLE", "SOURCE ROWS", "LAKE ROWS", "DIFFERING"), tables));
        if (result.equal()) {
            return text.add("The lake equals the source.").toString();
        }
        return text.add(TextTable.of(List.of("TABLE", "IN THE LAKE", "KEY"), keys))
                .add(
                        result.repaired()
                                ? "The lake differed from the source, and has been repaired."
                                : "The lake differs from the source. `tarn verify %s --repair` mends it."
                                        .formatted(job))
                .toString();
    }

    public static String rows(ApiClient.Rows rows) {
        return TextTable.of(rows.columns().stream().map(ApiClient.Column::name).toList(), rows.text());
    }

    public static String snapshot(UsedSnapshot used) {
        String line =
                "%s was read at snapshot %s of %s.".formatted(used.table(), used.snapshotId(), used.committedAt());
        return used.exact()
                ? line
                : "%s It may have changed between then and %s, in snapshots that have expired."
                        .formatted(line, used.asOf());
    }

    private static String seconds(@Nullable Double seconds) {
        return seconds == null ? "-" : String.format(Locale.ROOT, "%.1f s", seconds);
    }

    private static String word(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT);
    }
}
