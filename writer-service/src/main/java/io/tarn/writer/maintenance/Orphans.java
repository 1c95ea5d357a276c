package io.tarn.writer.maintenance;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileInfo;

/** Finds the files in a table's own folders that nothing names. */
record Orphans(Storage storage, Warehouse warehouse) {
    /** Far longer than any engine takes to commit a file that it has written. */
    private static final Duration SAFE_AGE = Duration.ofDays(3);

    static boolean isOld(FileInfo file) {
        return file.createdAtMillis() < Instant.now().minus(SAFE_AGE).toEpochMilli();
    }

    /** Engines spell one location in several ways, so files are compared by their names alone. */
    static String fileName(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    List<String> list(TableMetadata table, Predicate<FileInfo> wanted) {
        var files = new ArrayList<String>();
        for (var folder : List.of(Layout.dataFolder(table.location()), table.location() + "/metadata")) {
            warehouse.list(folder).forEach(file -> {
                if (wanted.test(file)) {
                    files.add(file.location());
                }
            });
        }
        return files;
    }

    static List<String> without(List<String> files, Collection<String> named) {
        var names = named.stream().map(Orphans::fileName).collect(toSet());
        return files.stream().filter(file -> !names.contains(fileName(file))).toList();
    }

    /** @param spared files that are on their way into a snapshot, or out of one */
    void removeOld(TableMetadata table, Collection<String> spared) {
        var old = without(list(table, Orphans::isOld), spared);
        if (!old.isEmpty() && Maintenance.mayDeleteFrom(table)) {
            var orphans = without(old, Reachable.all(table, storage.io()));
            storage.delete(orphans);
            storage.metrics().orphans().increment(orphans.size());
        }
    }
}
