package io.tarn.common.lake;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.Interval;
import io.tarn.common.stream.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What writer-service does with one table of the lake for the API. A table that does not exist is {@code NOT_FOUND}. */
public final class TableEndpoints {
    public static final Endpoint<TableName, TableDescription> DESCRIBE = Endpoint.at("writer.describe-table");

    /** Of the current snapshot, by name. */
    public static final Endpoint<Slice, List<Partition>> PARTITIONS = Endpoint.at("writer.table-partitions");

    /** Of the current snapshot, by partition and path. */
    public static final Endpoint<Slice, List<File>> FILES = Endpoint.at("writer.table-files");

    /** Newest first. */
    public static final Endpoint<Slice, List<Snapshot>> SNAPSHOTS = Endpoint.at("writer.table-snapshots");

    /** Makes a tag, or moves it. */
    public static final Endpoint<Tagging, TableDescription.Reference> TAG = Endpoint.slow("writer.tag");

    public static final Endpoint<Untagging, Nothing> UNTAG = Endpoint.slow("writer.untag");

    /** Answers once the files that the table had at the call are merged, and free of the deletes that they had then. */
    public static final Endpoint<TableName, TableDescription.Health> COMPACT = Endpoint.slow("writer.compact");

    /** Answers once no file holds a row that was deleted, or a column that was gone, at the call. */
    public static final Endpoint<TableName, TableDescription.Health> PURGE = Endpoint.slow("writer.purge");

    private TableEndpoints() {}

    public record Slice(TableName table, int offset, int limit) {}

    /** @param partition empty for files of no partition */
    public record Partition(
            String partition, long rows, long deletedRows, int dataFiles, int deleteFiles, long bytes) {}

    /** @param content {@code data}, {@code position_deletes} or {@code equality_deletes} */
    public record File(String path, String content, String format, String partition, long records, long bytes) {}

    /** Ids are text, since JavaScript's numbers would round them. */
    public record Snapshot(
            String id,
            @Nullable String parentId,
            Instant committedAt,
            @Nullable String operation,
            Map<String, String> summary) {}

    /**
     * @param snapshotId null for the current one
     * @param expiresAfter null to keep the tag until it is deleted
     */
    public record Tagging(
            TableName table,
            String tag,
            @Nullable Long snapshotId,
            @Nullable Interval expiresAfter) {}

    public record Untagging(TableName table, String tag) {}
}
