package io.tarn.writer.table;

import io.tarn.writer.storage.FolderFiles;
import io.tarn.writer.storage.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/** The files that a table's current snapshot names. */
public record StoredFiles(List<DataFile> data, List<DeleteFile> deletes) {
    public static final StoredFiles NONE = new StoredFiles(List.of(), List.of());

    private static final List<String> WITHOUT_COUNTS = List.of(
            "content",
            "file_path",
            "file_format",
            "partition",
            "record_count",
            "file_size_in_bytes",
            "lower_bounds",
            "upper_bounds");

    /** @param boundsOf the ids of the columns whose statistics are worth their memory */
    public static StoredFiles read(TableMetadata table, FileIO warehouse, Set<Integer> boundsOf) {
        var io = FolderFiles.of(table, warehouse);
        var snapshot = table.currentSnapshot();
        if (snapshot == null) {
            return NONE;
        }
        return new StoredFiles(
                readAll(
                        snapshot.dataManifests(io),
                        manifest -> ManifestFiles.read(manifest, io, table.specsById())
                                .select(WITHOUT_COUNTS),
                        file -> file.copyWithStats(boundsOf)),
                readAll(
                        snapshot.deleteManifests(io),
                        manifest -> ManifestFiles.readDeleteManifest(manifest, io, table.specsById()),
                        file -> file));
    }

    private static <F> List<F> readAll(
            List<ManifestFile> manifests, Function<ManifestFile, CloseableIterable<F>> open, UnaryOperator<F> trim) {
        return Parallel.map(manifests, manifest -> {
                    try (var entries = open.apply(manifest)) {
                        var files = new ArrayList<F>();
                        entries.forEach(file -> files.add(trim.apply(file)));
                        return files;
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .stream()
                .flatMap(List::stream)
                .toList();
    }
}
