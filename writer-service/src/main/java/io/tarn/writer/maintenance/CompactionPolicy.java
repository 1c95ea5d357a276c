package io.tarn.writer.maintenance;

import static java.util.stream.Collectors.groupingBy;

import io.tarn.writer.table.LiveFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Chooses the files worth rewriting, so that a row is rewritten only a few times in its life. */
final class CompactionPolicy {
    /** Below this a file costs the same to rewrite whatever it holds. */
    private static final long TINY_BYTES = 32 << 10;

    private static final long GROUP_BYTES = 64 << 20;
    private static final long ROUND_BYTES = 256 << 20;
    private static final int ROUND_FILES = 2000;

    /** While a table changes, a delete costs at most four rewritten rows. */
    static final CompactionPolicy BUSY = new CompactionPolicy(5, 0.2);
    /** Once it is still, it is tidied further. */
    static final CompactionPolicy IDLE = new CompactionPolicy(2, 0.02);

    /** What a commit waits for if it may be the only one of its session, as those of a scheduled job are. */
    static final CompactionPolicy OVERDUE = new CompactionPolicy(16, 0.5);

    private final int fewestFiles;
    private final double deletedShare;

    private CompactionPolicy(int fewestFiles, double deletedShare) {
        this.fewestFiles = fewestFiles;
        this.deletedShare = deletedShare;
    }

    /** One round's groups, each within a partition, those that help most first. */
    List<List<LiveFile>> choose(Collection<LiveFile> files) {
        var groups = new ArrayList<List<LiveFile>>();
        for (var partition : files.stream()
                .filter(file -> !file.isBeingRewritten())
                .collect(groupingBy(LiveFile::partitionKey))
                .values()) {
            var bySize = partition.stream()
                    .sorted(Comparator.comparingLong(CompactionPolicy::liveBytes))
                    .toList();
            int merged = smallPeers(bySize);
            if (merged > 0) {
                groups.add(bySize.subList(0, merged));
            }
            bySize.stream().skip(merged).filter(this::isMuchDeleted).forEach(file -> groups.add(List.of(file)));
        }
        groups.sort(Comparator.comparingDouble(group -> -gain(group)));
        var round = new ArrayList<List<LiveFile>>();
        long bytes = 0;
        for (int count = 0; round.size() < groups.size() && bytes < ROUND_BYTES && count < ROUND_FILES; ) {
            round.add(groups.get(round.size()));
            bytes += round.getLast().stream()
                    .mapToLong(CompactionPolicy::liveBytes)
                    .sum();
            count += round.getLast().size();
        }
        return round;
    }

    /** How many of the smallest files to merge: none may outweigh the rest, so each merge doubles a row's file. */
    private int smallPeers(List<LiveFile> bySize) {
        int peers = 0;
        long bytes = 0;
        for (int count = 1; count <= Math.min(bySize.size(), ROUND_FILES) && bytes < GROUP_BYTES; count++) {
            long largest = liveBytes(bySize.get(count - 1));
            if (largest >= LiveFile.SMALL_BYTES) {
                break;
            }
            if (count >= fewestFiles && largest <= bytes + TINY_BYTES) {
                peers = count;
            }
            bytes += largest;
        }
        return peers;
    }

    private boolean isMuchDeleted(LiveFile file) {
        // A tiny file of a busy table is soon merged, or all deleted.
        return deletedShare(file) >= deletedShare
                && (this == IDLE || file.data().fileSizeInBytes() > TINY_BYTES);
    }

    private static double gain(List<LiveFile> group) {
        return group.size()
                - 1
                + group.stream().mapToDouble(file -> 10 * deletedShare(file)).sum();
    }

    private static double deletedShare(LiveFile file) {
        return (double) file.deletedRows() / Math.max(1, file.data().recordCount());
    }

    private static long liveBytes(LiveFile file) {
        return (long) ((double) file.data().fileSizeInBytes() * (1 - deletedShare(file)));
    }
}
