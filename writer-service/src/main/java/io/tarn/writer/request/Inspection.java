package io.tarn.writer.request;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.definition.Interval;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.lake.Manifests;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.lake.TableDescription;
import io.tarn.common.lake.TableDescription.Health;
import io.tarn.common.lake.TableDescription.Reference;
import io.tarn.common.lake.TableEndpoints;
import io.tarn.common.lake.TableEndpoints.Slice;
import io.tarn.common.stream.TableName;
import io.tarn.writer.maintenance.Milestone;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ScanTaskUtil;
import org.jspecify.annotations.Nullable;

/**
 * What the API tells of one table.
 *
 * @param stream the one that writes it, if any
 */
record Inspection(TableName name, @Nullable String stream, TableMetadata table) {
    TableDescription description() {
        var current = table.currentSnapshot();
        var columns = table.schema().columns().stream()
                .map(column -> new TableDescription.Column(
                        column.fieldId(), column.name(), column.type().toString(), column.isRequired()))
                .toList();
        var partitioning = table.spec().fields().stream()
                .map(field -> new Partitioning.Part(
                        table.schema().findColumnName(field.sourceId()),
                        field.transform().toString()))
                .map(Partitioning.Part::toString)
                .collect(joining());
        long retention =
                table.propertyAsLong(TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
        return new TableDescription(
                name.namespace(),
                name.table(),
                stream,
                table.location(),
                table.formatVersion(),
                current == null ? null : Long.toString(current.snapshotId()),
                columns,
                partitioning,
                stream == null ? null : new Interval(Duration.ofMillis(retention)),
                new TreeMap<>(table.properties()),
                references(SnapshotRef::isTag),
                references(SnapshotRef::isBranch),
                health());
    }

    Health health() {
        long records = SnapshotFacts.total(table, SnapshotSummary.TOTAL_RECORDS_PROP);
        long deleted = Math.min(
                records,
                SnapshotFacts.total(table, SnapshotSummary.TOTAL_POS_DELETES_PROP)
                        + SnapshotFacts.total(table, SnapshotSummary.TOTAL_EQ_DELETES_PROP));
        var compactions = Stream.concat(
                Stream.ofNullable(Milestone.COMPACTION.of(table)),
                table.snapshots().stream()
                        .filter(snapshot -> DataOperations.REPLACE.equals(snapshot.operation())
                                && SnapshotFacts.commit(snapshot).isEmpty())
                        .map(Inspection::time));
        return new Health(
                records - deleted,
                deleted,
                (double) deleted / Math.max(1, records),
                SnapshotFacts.total(table, SnapshotSummary.TOTAL_DATA_FILES_PROP),
                SnapshotFacts.total(table, SnapshotSummary.TOTAL_DELETE_FILES_PROP),
                SnapshotFacts.total(table, SnapshotSummary.TOTAL_FILE_SIZE_PROP),
                table.snapshots().size(),
                table.snapshots().stream()
                        .map(Inspection::time)
                        .min(Instant::compareTo)
                        .orElse(null),
                table.currentSnapshot() == null ? null : time(table.currentSnapshot()),
                compactions.max(Instant::compareTo).orElse(null),
                Milestone.EXPIRY.of(table),
                Milestone.PURGE.of(table));
    }

    Reference reference(String reference, SnapshotRef target) {
        var time = time(table.snapshot(target.snapshotId()));
        var longest = target.maxRefAgeMs();
        return new Reference(
                reference, Long.toString(target.snapshotId()), time, longest == null ? null : time.plusMillis(longest));
    }

    List<TableEndpoints.Snapshot> snapshots(Slice slice) {
        return cut(
                table.snapshots().stream()
                        .sorted(Comparator.comparingLong(Snapshot::sequenceNumber)
                                .thenComparingLong(Snapshot::timestampMillis)
                                .reversed())
                        .map(snapshot -> new TableEndpoints.Snapshot(
                                Long.toString(snapshot.snapshotId()),
                                snapshot.parentId() == null
                                        ? null
                                        : snapshot.parentId().toString(),
                                time(snapshot),
                                snapshot.operation(),
                                requireNonNullElse(snapshot.summary(), Map.of()))),
                slice);
    }

    List<TableEndpoints.File> files(Slice slice, FileIO io) {
        return cut(
                contents(io)
                        .map(file -> new TableEndpoints.File(
                                file.location(),
                                file.content().name().toLowerCase(Locale.ROOT),
                                file.format().name().toLowerCase(Locale.ROOT),
                                partitionOf(file),
                                file.recordCount(),
                                file.fileSizeInBytes()))
                        .sorted(Comparator.comparing(TableEndpoints.File::partition)
                                .thenComparing(TableEndpoints.File::path)),
                slice);
    }

    List<TableEndpoints.Partition> partitions(Slice slice, FileIO io) {
        var partitions = contents(io)
                .map(this::share)
                .collect(toMap(TableEndpoints.Partition::partition, share -> share, Inspection::sum, TreeMap::new));
        return cut(partitions.values().stream(), slice);
    }

    private TableEndpoints.Partition share(ContentFile<?> file) {
        long records = file.recordCount();
        long bytes = ScanTaskUtil.contentSizeInBytes(file);
        return file.content() == FileContent.DATA
                ? new TableEndpoints.Partition(partitionOf(file), records, 0, 1, 0, bytes)
                : new TableEndpoints.Partition(partitionOf(file), -records, records, 0, 1, bytes);
    }

    private static TableEndpoints.Partition sum(TableEndpoints.Partition one, TableEndpoints.Partition other) {
        return new TableEndpoints.Partition(
                one.partition(),
                one.rows() + other.rows(),
                one.deletedRows() + other.deletedRows(),
                one.dataFiles() + other.dataFiles(),
                one.deleteFiles() + other.deleteFiles(),
                one.bytes() + other.bytes());
    }

    private Stream<ContentFile<?>> contents(FileIO io) {
        return Stream.ofNullable(table.currentSnapshot())
                .flatMap(snapshot -> snapshot.allManifests(io).stream())
                .flatMap(manifest -> Manifests.files(manifest, table, io).stream());
    }

    private String partitionOf(ContentFile<?> file) {
        return table.spec(file.specId()).partitionToPath(file.partition());
    }

    private List<Reference> references(Predicate<SnapshotRef> kind) {
        return new TreeMap<>(table.refs())
                .entrySet().stream()
                        .filter(entry ->
                                kind.test(entry.getValue()) && !entry.getKey().equals(SnapshotRef.MAIN_BRANCH))
                        .map(entry -> reference(entry.getKey(), entry.getValue()))
                        .toList();
    }

    private static Instant time(Snapshot snapshot) {
        return Instant.ofEpochMilli(snapshot.timestampMillis());
    }

    private static <T> List<T> cut(Stream<T> items, Slice slice) {
        return items.skip(slice.offset()).limit(slice.limit()).toList();
    }
}
