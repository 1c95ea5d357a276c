package io.tarn.query.layer;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.bus.Bus;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.Traps;
import io.tarn.query.lake.Version;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.roaringbitmap.RoaringBitmap;

/**
 * Has ClickHouse read some of a local table's files as plain Parquet. That spares it the table's metadata and delete
 * files, which cost it more than a small partition's rows do.
 */
public final class DirectRead {
    private static final String LOCAL = "file://";
    /** ClickHouse gives other characters a meaning. */
    private static final Pattern PLAIN_LOCATION = Pattern.compile(LOCAL + "/[^*?{}%=:\\\\]+");

    private static final int MOST_FILES = 1_000;

    private final Bus bus;
    private final Lake lake;
    private final ClickHouse clickHouse;

    /** Of the last read: what each delete file deletes, and the columns of its schema. */
    private Map<String, Future<Map<String, RoaringBitmap>>> deletes = Map.of();

    private final Map<String, String> columnsBySchema = new HashMap<>();

    public DirectRead(Bus bus, Lake lake, ClickHouse clickHouse) {
        this.bus = bus;
        this.lake = lake;
        this.clickHouse = clickHouse;
    }

    /** A data file, less the positions that are deleted from it. */
    public record LiveRows(String location, long stored, RoaringBitmap deleted) {
        @Override
        public int hashCode() {
            return location.hashCode();
        }
    }

    /** One for each data file among these. Empty unless reading them directly is sure to be right. */
    public Optional<List<LiveRows>> liveRows(Version version, List<ContentFile<?>> files) {
        var data = files.stream()
                .filter(file -> file.content() == FileContent.DATA)
                .toList();
        var deleteFiles = files.stream()
                .filter(file -> file.content() != FileContent.DATA)
                .map(DeleteFile.class::cast)
                .toList();
        if (data.isEmpty()
                || version.name().connection() != null
                || files.size() > MOST_FILES
                || !files.stream().allMatch(DirectRead::isPlain)
                || data.stream()
                                .map(file -> RowPlaces.fileName(file.location()))
                                .distinct()
                                .count()
                        < data.size()
                || deleteFiles.stream().mapToLong(DeleteFile::recordCount).sum() > RowPlaces.MOST
                || !Traps.readsRightByName(version)) {
            return Optional.empty();
        }
        var deletedByFile = deletedBy(version.name(), deleteFiles);
        return Optional.of(data.stream()
                .map(file -> new LiveRows(
                        file.location(),
                        file.recordCount(),
                        deletedByFile.getOrDefault(file.location(), new RoaringBitmap())))
                .toList());
    }

    /** A query for these rows, under {@link Inputs#stepOptions}. */
    public String select(Version version, List<LiveRows> files) {
        return "SELECT * FROM file([%s], Parquet, %s) WHERE NOT (%s)"
                .formatted(
                        files.stream()
                                .map(file -> Quote.text(file.location().substring(LOCAL.length())))
                                .collect(joining(",")),
                        Quote.text(columns(version)),
                        isDeleted(files));
    }

    private static String isDeleted(List<LiveRows> files) {
        var deleted = new RowPlaces(files.stream()
                .filter(file -> !file.deleted().isEmpty())
                .collect(toMap(LiveRows::location, LiveRows::deleted)));
        long stored = files.stream().mapToLong(LiveRows::stored).sum();
        return stored < deleted.count() * Long.BYTES ? isMarked(files, (int) stored) : deleted.condition();
    }

    /** Where many rows are deleted, a character for each row is shorter than a list, and needs no hash table. */
    private static String isMarked(List<LiveRows> files, int stored) {
        var marks = new byte[stored];
        Arrays.fill(marks, (byte) '0');
        var starts = new ArrayList<Integer>();
        int start = 0;
        for (LiveRows file : files) {
            starts.add(start + 1);
            for (int position : file.deleted().toArray()) {
                marks[start + position] = '1';
            }
            start += (int) file.stored();
        }
        return "substring('%s', transform(_file, [%s], %s, 0) + _row_number, 1) = '1'"
                .formatted(
                        new String(marks, US_ASCII),
                        RowPlaces.fileNames(files.stream().map(LiveRows::location)),
                        starts);
    }

    private static boolean isPlain(ContentFile<?> file) {
        return file.format() == FileFormat.PARQUET
                && file.content() != FileContent.EQUALITY_DELETES
                && PLAIN_LOCATION.matcher(file.location()).matches();
    }

    private String columns(Version version) {
        var schema = version.metadata().uuid() + " " + version.schema().schemaId();
        columnsBySchema.keySet().retainAll(Set.of(schema));
        return columnsBySchema.computeIfAbsent(
                schema,
                _ -> Column.describe(clickHouse, lake.select(version), Map.of()).stream()
                        .map(Column::declaration)
                        .collect(joining(", ")));
    }

    private Map<String, RoaringBitmap> deletedBy(TableName table, List<DeleteFile> files) {
        var reads = new HashMap<String, Future<Map<String, RoaringBitmap>>>();
        for (DeleteFile file : files) {
            var known = deletes.get(file.location());
            reads.put(
                    file.location(),
                    known != null && known.succeeded()
                            ? known
                            : bus.request(
                                    WriterEndpoints.READ_DELETES, new WriterEndpoints.Deletes(table, List.of(file))));
        }
        deletes = reads;
        var deleted = new HashMap<String, RoaringBitmap>();
        reads.values()
                .forEach(read -> read.await()
                        .forEach((file, positions) ->
                                deleted.merge(file, positions, (one, other) -> RoaringBitmap.or(one, other))));
        return deleted;
    }
}
