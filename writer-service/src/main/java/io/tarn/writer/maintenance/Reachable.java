package io.tarn.writer.maintenance;

import static java.util.stream.Collectors.groupingBy;

import io.tarn.common.lake.Manifests;
import io.tarn.writer.commit.Stamp;
import io.tarn.writer.storage.FolderFiles;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** The files that snapshots name. */
final class Reachable {
    private Reachable() {}

    /** What the expired snapshots name in the table's folder and no kept one does, manifest lists last. */
    static Set<String> onlyFrom(List<Snapshot> expired, TableMetadata table, FileIO warehouse) {
        var io = FolderFiles.of(table, warehouse);
        var kept = manifests(mayShareFilesWith(expired, table), io);
        var dropped = manifests(expired, io);
        dropped.removeAll(kept);
        var files = contents(dropped, table, io);
        if (!files.isEmpty()) {
            kept.forEach(manifest -> files.removeAll(contents(Set.of(manifest), table, io)));
        }
        dropped.forEach(manifest -> files.add(manifest.path()));
        expired.forEach(snapshot -> files.add(snapshot.manifestListLocation()));
        files.removeIf(file -> !io.has(file));
        return files;
    }

    static Set<String> all(TableMetadata table, FileIO warehouse) {
        var io = FolderFiles.of(table, warehouse);
        // Copies, since a snapshot holds on to the list of manifests that it has read.
        var manifests = manifests(
                table.snapshots().stream()
                        .map(snapshot -> SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)))
                        .toList(),
                io);
        var files = contents(manifests, table, io);
        manifests.forEach(manifest -> files.add(manifest.path()));
        table.snapshots().forEach(snapshot -> files.add(snapshot.manifestListLocation()));
        table.previousFiles().forEach(entry -> files.add(entry.file()));
        table.statisticsFiles().forEach(file -> files.add(file.path()));
        table.partitionStatisticsFiles().forEach(file -> files.add(file.path()));
        files.add(table.metadataFileLocation());
        return files;
    }

    /** Within a lineage, a file that any kept snapshot shares with an expired one is also in the nearest on that side. */
    private static Set<Snapshot> mayShareFilesWith(List<Snapshot> expired, TableMetadata table) {
        var sharing = new HashSet<Snapshot>();
        expired.stream().collect(groupingBy(Stamp::lineageOf)).forEach((lineage, gone) -> {
            var relatives = new TreeMap<Long, Snapshot>();
            for (Snapshot kept : table.snapshots()) {
                if (Stamp.lineageOf(kept).equals(lineage)) {
                    relatives.put(kept.sequenceNumber(), kept);
                } else {
                    sharing.add(kept);
                }
            }
            gone.stream()
                    .flatMap(snapshot -> Stream.of(
                            relatives.lowerEntry(snapshot.sequenceNumber()),
                            relatives.higherEntry(snapshot.sequenceNumber())))
                    .filter(Objects::nonNull)
                    .forEach(nearest -> sharing.add(nearest.getValue()));
        });
        return sharing;
    }

    private static Set<ManifestFile> manifests(Collection<Snapshot> snapshots, FileIO io) {
        var manifests = new HashSet<ManifestFile>();
        snapshots.forEach(snapshot -> manifests.addAll(snapshot.allManifests(io)));
        return manifests;
    }

    private static Set<String> contents(Set<ManifestFile> manifests, TableMetadata table, FileIO io) {
        var files = new LinkedHashSet<String>();
        manifests.forEach(manifest -> Manifests.files(manifest, table, io).forEach(file -> files.add(file.location())));
        return files;
    }
}
