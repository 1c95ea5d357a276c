package io.tarn.query.lake;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Lists data and delete files, without their statistics. */
public final class LiveFiles {
    private LiveFiles() {}

    public static List<ContentFile<?>> of(Version table, FileIO io) {
        var snapshot = table.snapshot();
        return snapshot == null ? List.of() : in(snapshot.allManifests(io), table.metadata(), io);
    }

    static List<ContentFile<?>> in(Collection<ManifestFile> manifests, TableMetadata table, FileIO io) {
        var files = new ArrayList<ContentFile<?>>();
        for (ManifestFile manifest : manifests) {
            try (var reader = manifest.content() == ManifestContent.DATA
                    ? ManifestFiles.read(manifest, io, table.specsById())
                    : ManifestFiles.readDeleteManifest(manifest, io, table.specsById())) {
                for (ContentFile<?> file : reader) {
                    files.add((ContentFile<?>) file.copyWithoutStats());
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return files;
    }
}
