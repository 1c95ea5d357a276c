package io.tarn.catalog.stream;

import static java.util.stream.Collectors.toMap;

import io.tarn.catalog.store.MetadataFiles;
import io.tarn.catalog.store.Names;
import io.tarn.catalog.store.Namespaces;
import io.tarn.catalog.store.Store;
import io.tarn.common.catalog.CatalogEndpoints.PinnedTable;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.tarn.common.stream.TableName;
import io.vertx.sqlclient.Row;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.TableMetadata;

/** Chooses snapshots of several tables that agree with each other. */
public final class Pins {
    /** Joins each table to its snapshot as of the last commit in which the wanted tables of its stream all agreed. */
    private static final String SELECT = """
            WITH wanted AS (
                SELECT t.*, min(behind_since) OVER (PARTITION BY stream) AS agreed
                FROM tables t JOIN unnest($1::text[], $2::text[]) AS w (namespace, name)
                ON t.namespace = w.namespace AND t.name = w.name AND t.kind = 'TABLE')
            SELECT namespace, name, location, metadata_location, behind_since = agreed AS furthest_behind,
                agreed > gap_from AND agreed < gap_to AS in_gap, log.number, log.snapshot_id
            FROM wanted LEFT JOIN LATERAL (
                SELECT number, snapshot_id FROM commit_log_snapshots s
                WHERE s.stream = wanted.stream AND s.stream_table = wanted.stream_table AND s.number <= agreed
                ORDER BY number DESC LIMIT 1) log ON true""";

    private final Database database;
    private final MetadataFiles files;
    private final Namespaces namespaces;

    public Pins(Database database, Store store) {
        this.database = database;
        files = store.files();
        namespaces = store.namespaces();
    }

    /** One statement reads all the tables, so it sees the catalog as of one moment. */
    public Map<TableName, PinnedTable> pin(Set<TableName> tables) {
        var rows = database.query(
                SELECT,
                tables.stream()
                        .map(table -> String.join(
                                Names.SEPARATOR,
                                namespaces.named(table.namespace()).levels()))
                        .toArray(String[]::new),
                tables.stream().map(TableName::table).toArray(String[]::new));
        return MetadataFiles.sideBySide(rows, row -> Map.entry(name(row), pin(row))).stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    static TableName name(Row row) {
        return new TableName(Names.namespace(row.getString("namespace")).toString(), row.getString("name"));
    }

    static TableMetadata metadata(MetadataFiles files, Row row) {
        return files.table(row.getString("metadata_location"), row.getString("location"))
                .metadata();
    }

    private PinnedTable pin(Row row) {
        var metadata = metadata(files, row);
        if (Objects.equals(row.getBoolean("in_gap"), true)) {
            throw noAgreement(row);
        }
        if (row.getLong("number") != null) {
            var agreed = row.getLong("snapshot_id");
            if (agreed == null || metadata.snapshot(agreed) != null) {
                return new PinnedTable(metadata, agreed);
            }
            // The table that the others wait for has had no new rows since, so any later snapshot of it will do.
            if (!Objects.equals(row.getBoolean("furthest_behind"), true)) {
                throw noAgreement(row);
            }
        }
        return new PinnedTable(metadata, SnapshotFacts.currentId(metadata));
    }

    private static TarnException noAgreement(Row row) {
        return new TarnException(
                ErrorCode.UNAVAILABLE,
                "%s has no snapshot that agrees with a table being loaded again. Wait for that load, or query the two apart."
                        .formatted(name(row)));
    }
}
