package io.tarn.gateway.monitor;

import static java.util.Objects.requireNonNull;

import io.tarn.common.job.JobStatus;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.service.Readings;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics of jobs, layers and loads. Each is labelled with a name, and none with a table, of which there can be thousands. */
final class StatusMetrics {
    private final Readings readings;
    private final Condition condition;

    private StatusMetrics(Readings readings, Condition condition) {
        this.readings = readings;
        this.condition = condition;
    }

    static void read(List<Condition> conditions, Readings readings) {
        conditions.forEach(condition -> new StatusMetrics(readings, condition).read());
    }

    private void read() {
        add("state", "1 for the state that it is in", 1, "state", condition.state());
        add(
                "failing",
                "1 while it gets no further, or its service does not answer",
                condition.failure() == null ? 0 : 1);
        add("lag_seconds", "How far it is behind its source", condition.lagSeconds());
        add("overdue_seconds", "Lag beyond what its own intervals explain", condition.overdueSeconds());
        switch (condition.status()) {
            case JobStatus job -> read(job);
            case LayerStatus layer -> read(layer);
            case LoadStatus load -> read(load);
            case null, default -> {}
        }
    }

    private void read(JobStatus job) {
        var tables = job.tables().values();
        var loading = tables.stream()
                .filter(table -> table.state() == JobStatus.TableState.LOADING)
                .toList();
        add("tables", "Tables that it has", tables.size());
        add("loading_tables", "Tables that are being loaded", loading.size());
        add(
                "reloads",
                "How often its tables were loaded again",
                tables.stream().mapToLong(JobStatus.Table::reloads).sum());
        add(
                "snapshot_progress_ratio",
                "The share of the loading tables' rows that is read, by the source's estimate",
                progress(loading));
        if (job.binlogRetentionSeconds() != null && job.lagSeconds() != null) {
            add("binlog_retention_seconds", "How long the source keeps its binlog", job.binlogRetentionSeconds());
            add(
                    "binlog_retention_left_seconds",
                    "Time until the source may delete binlog that the job needs",
                    Math.max(0, job.binlogRetentionSeconds() - job.lagSeconds()));
        }
    }

    private void read(LayerStatus layer) {
        add("refreshes_total", "Refreshes since it was started", layer.refreshes());
        if (layer.lastRefresh() != null) {
            add(
                    "last_refresh_duration_seconds",
                    "How long its last refresh took",
                    layer.lastRefresh().seconds());
        }
    }

    private void read(LoadStatus load) {
        add("runs_total", "Runs that it has made", load.runs());
        add("records_total", "Records read, bad ones too", load.records());
        add("rows_total", "Rows written", load.rows());
        add("dead_letters", "Bad records that are set aside", load.deadLetters());
    }

    private static double progress(List<JobStatus.Table> loading) {
        var begun =
                loading.stream().filter(table -> table.estimatedRows() != null).toList();
        double read = begun.stream().mapToLong(JobStatus.Table::snapshotRows).sum();
        double expected = begun.stream()
                .mapToLong(table -> Math.max(table.snapshotRows(), requireNonNull(table.estimatedRows())))
                .sum();
        return loading.isEmpty() ? 1 : read / Math.max(1, expected);
    }

    private void add(String metric, String help, @Nullable Number value, String... labels) {
        var unit = condition.unit();
        readings.add(
                "tarn_%s_%s".formatted(unit.kind(), metric),
                help,
                value,
                Stream.concat(Stream.of("name", unit.name()), Stream.of(labels)).toArray(String[]::new));
    }
}
