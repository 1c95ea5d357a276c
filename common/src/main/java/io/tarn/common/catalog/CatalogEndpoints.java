package io.tarn.common.catalog;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** What the catalog does for Tarn's own services, beyond the REST spec. */
public final class CatalogEndpoints {
    /** What a stream has committed. */
    public static final Endpoint<String, StreamRecord> LOAD_STREAM = Endpoint.at("catalog.load-stream");
    /**
     * All or nothing, in one PostgreSQL transaction. {@code FENCED}, {@code COMMIT_CONFLICT} and
     * {@code TABLE_NOT_OWNED} mean that nothing was applied; after any other failure the outcome is unknown.
     */
    public static final Endpoint<StreamCommit, Committed> COMMIT = Endpoint.at("catalog.commit");
    /**
     * Commits a change that leaves a table's rows as they are, such as a compaction or a tag, outside any stream. Fails
     * with {@code COMMIT_CONFLICT} if the table has changed.
     */
    public static final Endpoint<TableCommit, TableMetadata> MAINTAIN = Endpoint.at("catalog.maintain");

    /** The tables in a namespace, none if it does not exist. */
    public static final Endpoint<String, List<ListedTable>> LIST_TABLES = Endpoint.at("catalog.list-tables");

    public static final Endpoint<Nothing, List<TableName>> ALL_TABLES = Endpoint.at("catalog.all-tables");

    /** Published after each commit, with the tables that it made or changed. */
    public static final Endpoint<Set<TableName>, Nothing> CHANGED = Endpoint.at("catalog.changed");

    /** Chooses snapshots of the tables that show whole source transactions. Tables that do not exist are left out. */
    public static final Endpoint<Set<TableName>, Map<TableName, PinnedTable>> PIN = Endpoint.at("catalog.pin");
    /** Drops a stream's tables with their files, its checkpoint, state and commit log. */
    public static final Endpoint<String, Nothing> PURGE_STREAM = Endpoint.slow("catalog.purge-stream");

    private CatalogEndpoints() {}

    /** @param number of the last commit, 0 before the first */
    public record StreamRecord(
            long number, @Nullable String checkpoint, Map<String, String> state, Map<Integer, StreamTable> tables) {}

    /** @param behindSince the last commit in which the table agreed with the others, if it has fallen behind */
    public record StreamTable(
            TableName name,
            TableMetadata metadata,
            @Nullable Long behindSince) {}

    /**
     * @param fence must still be the token of the lease named as the stream
     * @param number must be one more than the last commit's
     * @param behind the tables that this commit does not bring up to its checkpoint
     */
    public record StreamCommit(
            String stream,
            long fence,
            long number,
            Checkpoint checkpoint,
            List<TableCommit> changed,
            Set<Integer> removed,
            Set<Integer> behind) {}

    /**
     * Creates, changes or renames one of the stream's tables. A missing namespace is created.
     *
     * @param name after the commit
     * @param baseLocation of the metadata file that {@code metadata} was built on, which must still be current; null for a new table
     */
    public record TableCommit(
            int table, TableName name, @Nullable String baseLocation, TableMetadata metadata) {}

    /** @param tables the changed ones, each with the location of its new metadata file */
    public record Committed(Map<Integer, TableMetadata> tables) {}

    /** @param stream the one that writes the table, if any */
    public record ListedTable(String name, @Nullable String stream) {}

    /** @param snapshotId null if the table has no snapshot */
    public record PinnedTable(
            TableMetadata metadata, @Nullable Long snapshotId) {}
}
