package io.tarn.writer.commit;

import static java.util.Objects.requireNonNull;

import io.tarn.writer.table.FileCopier;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;

/** Writes manifests anew, with only their live entries and with bounds in the present types. No other file is touched. */
record ManifestRewrite(MetadataDraft draft, Snapshots snapshots) {
    /** Iceberg does not tell which snapshot added a file. Readers take this for one that has expired. */
    private static final long UNKNOWN_SNAPSHOT = 0;

    /** @param specIds gives the spec that a manifest's files move to */
    void rewrite(List<ManifestFile> manifests, Function<ManifestFile, Integer> specIds) {
        snapshots.add(target -> {
            var update = target.rewriteManifests();
            for (ManifestFile manifest : manifests) {
                update.deleteManifest(manifest);
                if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
                    update.addManifest(
                            move(manifest, requireNonNull(target.specs().get(specIds.apply(manifest)))));
                }
            }
            return update;
        });
    }

    private ManifestFile move(ManifestFile manifest, PartitionSpec spec) {
        var table = draft.current();
        var target = draft.io().newOutputFile(draft.metadataFileLocation(UUID.randomUUID() + "-m0.avro"));
        var copier = new FileCopier(spec);
        return manifest.content() == ManifestContent.DATA
                ? copy(
                        ManifestFiles.read(manifest, draft.io(), table.specsById()),
                        ManifestFiles.write(table.formatVersion(), spec, target, null),
                        copier::copy)
                : copy(
                        ManifestFiles.readDeleteManifest(manifest, draft.io(), table.specsById()),
                        ManifestFiles.writeDeleteManifest(table.formatVersion(), spec, target, null),
                        copier::copy);
    }

    private static <F extends ContentFile<F>> ManifestFile copy(
            ManifestReader<F> from, ManifestWriter<F> to, UnaryOperator<F> relabel) {
        try (from;
                to) {
            from.forEach(file -> to.existing(
                    relabel.apply(file), UNKNOWN_SNAPSHOT, file.dataSequenceNumber(), file.fileSequenceNumber()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return to.toManifestFile();
    }
}
