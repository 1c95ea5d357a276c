package io.tarn.writer.table;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Copies the entries of files to a spec that has the same transforms, or none, with bounds in the types of its schema.
 * One thread uses it at a time.
 */
public final class FileCopier {
    private final PartitionSpec spec;
    /** Each builder makes an Avro schema of its own, which is larger than an entry and which its entries hold on to. */
    private final DataFiles.Builder dataFiles;

    public FileCopier(PartitionSpec spec) {
        this.spec = spec;
        dataFiles = DataFiles.builder(spec);
    }

    PartitionSpec spec() {
        return spec;
    }

    public DataFile copy(DataFile file) {
        return copy(file, metrics(file));
    }

    public DeleteFile copy(DeleteFile file) {
        var builder = FileMetadata.deleteFileBuilder(spec)
                .ofPositionDeletes()
                .withPath(file.location())
                .withFormat(file.format())
                .withFileSizeInBytes(file.fileSizeInBytes())
                .withMetrics(metrics(file))
                .withSplitOffsets(file.splitOffsets())
                .withReferencedDataFile(file.referencedDataFile())
                .withPartition(partition(file));
        if (ContentFileUtil.isDV(file)) {
            builder.withContentOffset(file.contentOffset()).withContentSizeInBytes(file.contentSizeInBytes());
        }
        if (file.content() == FileContent.EQUALITY_DELETES) {
            builder.ofEqualityDeletes(
                    file.equalityFieldIds().stream().mapToInt(id -> id).toArray());
        }
        return builder.build();
    }

    /** With the bounds of these columns, and no other statistics. */
    public DataFile copyWithBounds(DataFile file, Set<Integer> columns) {
        return copy(
                file,
                new Metrics(
                        file.recordCount(),
                        null,
                        null,
                        null,
                        null,
                        bounds(file.lowerBounds(), columns::contains),
                        bounds(file.upperBounds(), columns::contains)));
    }

    private DataFile copy(DataFile file, Metrics metrics) {
        return dataFiles
                .withPath(file.location())
                .withFormat(file.format())
                .withFileSizeInBytes(file.fileSizeInBytes())
                .withMetrics(metrics)
                .withFirstRowId(file.firstRowId())
                .withSplitOffsets(file.splitOffsets())
                .withPartition(partition(file))
                .build();
    }

    private StructLike partition(ContentFile<?> file) {
        return spec.fields().isEmpty() ? Specs.partition(spec, List.of()) : file.partition();
    }

    private Metrics metrics(ContentFile<?> file) {
        return new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                bounds(file.lowerBounds(), _ -> true),
                bounds(file.upperBounds(), _ -> true));
    }

    private @Nullable Map<Integer, ByteBuffer> bounds(
            @Nullable Map<Integer, ByteBuffer> all, Predicate<Integer> wanted) {
        return all == null
                ? null
                : all.entrySet().stream()
                        .filter(bound -> wanted.test(bound.getKey()))
                        .collect(
                                toUnmodifiableMap(Map.Entry::getKey, bound -> widen(bound.getKey(), bound.getValue())));
    }

    private ByteBuffer widen(int column, ByteBuffer bound) {
        var type = spec.schema().findType(column);
        return bound.remaining() == Integer.BYTES && type != null && Specs.isWideNumber(type)
                ? Conversions.toByteBuffer(type, Conversions.fromByteBuffer(type, bound))
                : bound;
    }
}
