package io.tarn.query.layer;

import io.tarn.common.bus.Bus;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.Version;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows that differ between two snapshots, by file and position. It reads manifests and delete files only. */
public final class ChangedRows {
    /** The settings for a step's queries. In a PREWHERE, the rows of a file with an older schema get wrong numbers. */
    public static final Map<String, String> OPTIONS = Map.of("optimize_move_to_prewhere", "0");

    private static final long ALWAYS_FEW_ROWS = 100_000;

    private final Bus bus;
    private final Lake lake;

    public ChangedRows(Bus bus, Lake lake) {
        this.bus = bus;
        this.lake = lake;
    }

    Step between(Version from, Version to) {
        return between(from, to, true);
    }

    /** For a reader that has no rebuild to prefer, and so takes any number of new rows. */
    public Step ofAnySize(Version from, Version to) {
        return between(from, to, false);
    }

    private Step between(Version from, Version to, boolean countsAdded) {
        if (Stream.of("_file", "_row_number").anyMatch(name -> to.schema().findField(name) != null)) {
            throw new NeedsRebuild(
                    "a column of %s hides the one by which ClickHouse tells a row's place".formatted(to.name()));
        }
        var before = new FileList(from);
        var after = new FileList(to);
        var deletedBefore = before.positionsNotIn(after);
        var deletedAfter = after.positionsNotIn(before);
        var removed = before.rowsNotIn(after, deletedAfter, deletedBefore);
        var added = after.rowsNotIn(before, deletedBefore, deletedAfter);
        if (Math.max(removed.count(), countsAdded ? added.count() : 0) > Math.max(ALWAYS_FEW_ROWS, after.rows() / 4)
                || removed.positions() + added.positions() > RowPlaces.MOST) {
            throw new NeedsRebuild("so much of %s changed that a rebuild is quicker".formatted(to.name()));
        }
        return new Step(from, to, select(from, removed), select(to, added));
    }

    /** One file may hold several deletion vectors. */
    List<ContentFile<?>> filesBetween(Version from, Version to) {
        var differing = new HashMap<String, ContentFile<?>>();
        for (Version version : List.of(from, to)) {
            for (ContentFile<?> file : lake.files(version)) {
                var place = file.location() + (file instanceof DeleteFile deletes ? " " + deletes.contentOffset() : "");
                differing.merge(place, file, (_, _) -> null);
            }
        }
        return List.copyOf(differing.values());
    }

    private @Nullable String select(Version version, Rows rows) {
        return rows.whole().isEmpty() && rows.partly().isEmpty()
                ? null
                : lake.select(version, "WHERE " + rows.condition());
    }

    /** Whole files, and positions in others. Reading them at a snapshot leaves out those that it has deleted. */
    private record Rows(List<DataFile> whole, Map<String, RoaringBitmap> partly) {
        long positions() {
            return new RowPlaces(partly).count();
        }

        long count() {
            return positions() + whole.stream().mapToLong(DataFile::recordCount).sum();
        }

        String condition() {
            var wholeFiles = whole.stream().map(DataFile::location).toList();
            var inFiles = "_file IN (%s)"
                    .formatted(RowPlaces.fileNames(Stream.concat(wholeFiles.stream(), partly.keySet().stream())));
            return partly.isEmpty()
                    ? inFiles
                    : "%s AND (_file NOT IN (%s) OR %s)"
                            .formatted(
                                    inFiles,
                                    RowPlaces.fileNames(partly.keySet().stream()),
                                    new RowPlaces(partly).condition());
        }
    }

    private final class FileList {
        private final Map<String, DataFile> data = new HashMap<>();
        private final Map<String, DeleteFile> deletes = new HashMap<>();
        private final TableName table;

        FileList(Version version) {
            table = version.name();
            var names = new HashSet<String>();
            for (ContentFile<?> file : lake.files(version)) {
                if (file instanceof DataFile dataFile
                        && file.content() == FileContent.DATA
                        && names.add(RowPlaces.fileName(file.location()))) {
                    data.put(file.location(), dataFile);
                } else if (file instanceof DeleteFile deleteFile
                        && file.content() == FileContent.POSITION_DELETES
                        && file.format() == FileFormat.PARQUET) {
                    deletes.put(file.location(), deleteFile);
                } else {
                    throw new NeedsRebuild(
                            "%s has equality deletes, deletion vectors or files of one name".formatted(version.name()));
                }
            }
        }

        long rows() {
            return data.values().stream().mapToLong(DataFile::recordCount).sum();
        }

        /** What the delete files that {@code other} lacks delete. */
        Map<String, RoaringBitmap> positionsNotIn(FileList other) {
            var own = deletes.values().stream()
                    .filter(file -> !other.deletes.containsKey(file.location()))
                    .toList();
            return own.isEmpty()
                    ? Map.of()
                    : bus.call(WriterEndpoints.READ_DELETES, new WriterEndpoints.Deletes(table, own));
        }

        Rows rowsNotIn(
                FileList other, Map<String, RoaringBitmap> deletedThere, Map<String, RoaringBitmap> deletedHere) {
            var whole = data.values().stream()
                    .filter(file -> !other.data.containsKey(file.location()))
                    .toList();
            var partly = new HashMap<String, RoaringBitmap>();
            deletedThere.forEach((file, positions) -> {
                var live = RoaringBitmap.andNot(positions, deletedHere.getOrDefault(file, new RoaringBitmap()));
                if (data.containsKey(file) && other.data.containsKey(file) && !live.isEmpty()) {
                    partly.put(file, live);
                }
            });
            return new Rows(whole, partly);
        }
    }
}
