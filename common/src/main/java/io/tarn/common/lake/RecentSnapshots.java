package io.tarn.common.lake;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/**
 * The files that came and went in the snapshots that this process made last. It spares a reader of the next snapshot
 * its manifests. Snapshots go by their manifest lists, which never change.
 */
public final class RecentSnapshots {
    private static final int MOST_FILES = 2_000;
    private static final int LONGEST_CHAIN = 8;
    private static final Cache<String, Change> CHANGES = Caffeine.newBuilder()
            .maximumWeight(MOST_FILES)
            .<String, Change>weigher(
                    (_, change) -> 1 + change.added().size() + change.removed().size())
            .executor(Runnable::run)
            .build();

    private record Change(String parent, List<ContentFile<?>> added, Set<String> removed) {
        List<ContentFile<?>> applyTo(List<ContentFile<?>> before) {
            var after = new ArrayList<>(added);
            before.stream().filter(file -> !removed.contains(file.location())).forEach(after::add);
            return after;
        }
    }

    private RecentSnapshots() {}

    public static void note(
            Snapshot parent, Snapshot made, Stream<ContentFile<?>> added, Stream<ContentFile<?>> removed) {
        var bare = added.limit(MOST_FILES)
                .<ContentFile<?>>map(file -> (ContentFile<?>) file.copyWithoutStats())
                .toList();
        if (bare.size() < MOST_FILES) {
            var gone = removed.map(ContentFile::location).collect(Collectors.toSet());
            CHANGES.put(made.manifestListLocation(), new Change(parent.manifestListLocation(), bare, gone));
        }
    }

    /**
     * The snapshot's live files, without statistics or sequence numbers, if they follow from those of an earlier one.
     *
     * @param known gives the files of a manifest list, or null
     */
    public static Optional<List<ContentFile<?>>> files(
            Snapshot snapshot, Function<String, @Nullable List<ContentFile<?>>> known) {
        return files(snapshot.manifestListLocation(), known, LONGEST_CHAIN).filter(files -> areAll(files, snapshot));
    }

    private static Optional<List<ContentFile<?>>> files(
            String list, Function<String, @Nullable List<ContentFile<?>>> known, int steps) {
        return Optional.ofNullable(known.apply(list))
                .or(() -> Optional.ofNullable(steps == 0 ? null : CHANGES.getIfPresent(list))
                        .flatMap(change ->
                                files(change.parent(), known, steps - 1).map(change::applyTo)));
    }

    /** Iceberg may drop more delete files than it was told to. */
    private static boolean areAll(List<ContentFile<?>> files, Snapshot snapshot) {
        long data = files.stream()
                .filter(file -> file.content() == FileContent.DATA)
                .count();
        var summary = snapshot.summary();
        return summary != null
                && Long.toString(data).equals(summary.get(SnapshotSummary.TOTAL_DATA_FILES_PROP))
                && Long.toString(files.size() - data).equals(summary.get(SnapshotSummary.TOTAL_DELETE_FILES_PROP));
    }
}
