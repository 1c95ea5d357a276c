package io.tarn.query.sql;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.json.Json;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.gold.GoldTables;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.Version;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** The tables of the namespace {@code tarn}. Their rows go to ClickHouse within the query, and hold no secret. */
public final class SystemTables {
    static final String NAMESPACE = "tarn";

    private final ServiceContext services;
    private final Lake lake;

    private final GoldTables goldTables;

    public SystemTables(ServiceContext services, Lake lake, GoldTables goldTables) {
        this.goldTables = goldTables;
        this.services = services;
        this.lake = lake;
    }

    /** @param lakeOnly whether it was named as {@code lake.tarn.table} */
    Optional<String> select(TableName name, boolean lakeOnly) {
        if (!name.namespace().equals(NAMESPACE)) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (name.table()) {
                    case "tables" -> tables(icebergTables(name, lakeOnly));
                    case "snapshots" -> snapshots(icebergTables(name, lakeOnly));
                    case "files" -> files(icebergTables(name, lakeOnly));
                    case "connections" -> connections();
                    case "jobs" -> jobs();
                    case "layers" -> layers();
                    default -> null;
                });
    }

    private String tables(Stream<TableName> tables) {
        var own = Stream.of("tables", "snapshots", "files", "connections", "jobs", "layers")
                .map(name -> row(NAMESPACE, name, "system"));
        var inLake =
                tables.map(name -> row(name.qualifier(), name.table(), name.connection() == null ? "lake" : "outside"));
        var gold = goldTables.all().keySet().stream().map(name -> row(name.namespace(), name.table(), "gold"));
        return inline(
                "namespace String, `table` String, kind String",
                Stream.of(inLake, gold, own).flatMap(rows -> rows));
    }

    private String snapshots(Stream<TableName> tables) {
        return inline(
                "namespace String, `table` String, snapshot_id Int64, parent_id Nullable(Int64), sequence_number Int64,"
                        + " committed_at DateTime64(3, 'UTC'), operation String, is_current Bool, summary Map(String, String)",
                versions(tables)
                        .flatMap(table ->
                                table.metadata().snapshots().stream().map(snapshot -> snapshot(table, snapshot))));
    }

    private static String snapshot(Version table, Snapshot snapshot) {
        return row(
                table.name().qualifier(),
                table.name().table(),
                snapshot.snapshotId(),
                snapshot.parentId(),
                snapshot.sequenceNumber(),
                Instant.ofEpochMilli(snapshot.timestampMillis()),
                snapshot.operation(),
                snapshot.equals(table.metadata().currentSnapshot()),
                snapshot.summary());
    }

    private String files(Stream<TableName> tables) {
        return inline(
                "namespace String, `table` String, content String, path String, `partition` String, records Int64, bytes Int64",
                versions(tables).flatMap(table -> lake.files(table).stream().map(file -> file(table, file))));
    }

    private static String file(Version table, ContentFile<?> file) {
        return row(
                table.name().qualifier(),
                table.name().table(),
                file.content(),
                file.location(),
                table.metadata().spec(file.specId()).partitionToPath(file.partition()),
                file.recordCount(),
                file.fileSizeInBytes());
    }

    private String connections() {
        return inline(
                "name String, type String, definition String",
                services.definitions().list(Definitions.CONNECTIONS).stream().map(connection -> {
                    JsonNode definition = Json.MAPPER.valueToTree(connection.spec());
                    return row(connection.name(), definition.get("type"), definition.toString());
                }));
    }

    private String jobs() {
        return inline(
                "name String, source String, state String, error Nullable(String), position Nullable(String),"
                        + " last_commit_at Nullable(DateTime64(3, 'UTC')), lag_seconds Nullable(Float64), definition String",
                services.definitions().jobs().stream().map(job -> {
                    var status = services.bus().call(JobEndpoints.STATUS, job.name());
                    return row(
                            job.name(),
                            job.spec().source(),
                            status.state(),
                            status.error(),
                            status.position(),
                            status.lastCommitAt(),
                            status.lagSeconds(),
                            Json.write(job.spec()));
                }));
    }

    private String layers() {
        return inline(
                "name String, kind String, `table` String, state String, error Nullable(String), snapshots Map(String, Int64),"
                        + " lag_seconds Nullable(Float64), method Nullable(String), reason Nullable(String), definition String",
                services.definitions().list(Definitions.LAYERS).stream().map(layer -> {
                    var status = services.bus().call(LayerEndpoints.STATUS, layer.name());
                    var last = status.lastRefresh();
                    return row(
                            layer.name(),
                            layer.spec().kind(),
                            layer.spec().table(),
                            status.state(),
                            status.error(),
                            status.snapshots(),
                            status.lagSeconds(),
                            last == null ? null : last.method(),
                            last == null ? null : last.reason(),
                            Json.write(layer.spec()));
                }));
    }

    /** Those of the catalog that the system table is named in, else those of all. */
    private Stream<TableName> icebergTables(TableName systemTable, boolean lakeOnly) {
        return Stream.concat(
                systemTable.connection() == null ? lake.tables().stream() : Stream.empty(),
                lakeOnly ? Stream.empty() : lake.outsideTables(systemTable.connection()).stream());
    }

    private Stream<Version> versions(Stream<TableName> tables) {
        return tables.flatMap(name -> lake.pin(Set.of(name)).values().stream());
    }

    private static String row(@Nullable Object... values) {
        return Json.write(values);
    }

    private static String inline(String columns, Stream<String> rows) {
        var text = new StringBuilder();
        rows.takeWhile(_ -> text.length() < ClickHouse.LONGEST_STATEMENT)
                .forEach(row -> text.append(row).append('\n'));
        if (text.isEmpty()) {
            return "SELECT * FROM null(%s)".formatted(Quote.text(columns));
        }
        return "SELECT * FROM format(JSONCompactEachRow, %s, %s)"
                .formatted(Quote.text(columns), Quote.text(text.toString()));
    }
}
