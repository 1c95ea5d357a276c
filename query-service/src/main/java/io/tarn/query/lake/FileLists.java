package io.tarn.query.lake;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.lake.Manifests;
import io.tarn.common.lake.RecentSnapshots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Finds the live files of snapshots, and reads as few manifests as it can. */
final class FileLists {
    private static final int CACHED_FILES = 20_000;
    private static final int MANIFESTS_AT_ONCE = 4;

    private final Cache<String, List<ContentFile<?>>> byManifest = newCache();
    private final Cache<String, List<ContentFile<?>>> byManifestList = newCache();

    /** @param read is called unless they are known, or follow from those of an earlier snapshot */
    List<ContentFile<?>> of(Snapshot snapshot, Supplier<List<ContentFile<?>>> read) {
        if (snapshot.manifestListLocation() == null) {
            return read.get();
        }
        var files =
                RecentSnapshots.files(snapshot, byManifestList::getIfPresent).orElseGet(read);
        byManifestList.put(snapshot.manifestListLocation(), files);
        return files;
    }

    List<ContentFile<?>> read(Snapshot snapshot, TableMetadata table, FileIO files) {
        var manifests = snapshot.allManifests(files);
        var lists = new HashMap<>(byManifest.getAllPresent(
                manifests.stream().map(ManifestFile::path).toList()));
        manifests.stream()
                .filter(manifest -> !lists.containsKey(manifest.path()))
                .gather(Gatherers.mapConcurrent(
                        MANIFESTS_AT_ONCE,
                        manifest -> Map.entry(
                                manifest.path(),
                                byManifest.get(manifest.path(), _ -> Manifests.files(manifest, table, files)))))
                .forEach(read -> lists.put(read.getKey(), read.getValue()));
        return manifests.stream()
                .flatMap(manifest -> requireNonNull(lists.get(manifest.path())).stream())
                .toList();
    }

    private static Cache<String, List<ContentFile<?>>> newCache() {
        return Caffeine.newBuilder()
                .maximumWeight(CACHED_FILES)
                .<String, List<ContentFile<?>>>weigher((_, files) -> files.size() + 1)
                .build();
    }
}
