package io.tarn.common.lake;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Reads manifests of either kind. */
public final class Manifests {
    private Manifests() {}

    /** The live data or delete files, without their statistics. */
    public static List<ContentFile<?>> files(ManifestFile manifest, TableMetadata table, FileIO io) {
        var files = new ArrayList<ContentFile<?>>();
        if (!manifest.hasAddedFiles() && !manifest.hasExistingFiles()) {
            return files;
        }
        try (var reader = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, io, table.specsById())
                : ManifestFiles.readDeleteManifest(manifest, io, table.specsById())) {
            for (ContentFile<?> file : reader) {
                files.add((ContentFile<?>) file.copyWithoutStats());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    /** By its summary, so that no file is read. */
    public static boolean mayHaveEqualityDeletes(Snapshot snapshot) {
        return snapshot.summary() == null || !"0".equals(snapshot.summary().get(SnapshotSummary.TOTAL_EQ_DELETES_PROP));
    }
}
