package io.tarn.writer.maintenance;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.tarn.writer.table.LiveFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;

/** Chooses the files to rewrite on request, in groups that each lie within a partition. */
final class FullCompaction {
    /** Half of a full file. */
    private static final long LARGE_BYTES = 64 << 20;

    private static final long LARGE_ROWS = 2 << 20;
    private static final long GROUP_BYTES = 512 << 20;
    private static final int GROUP_FILES = 2000;

    private FullCompaction() {}

    static List<List<LiveFile>> ofSmallAndDeleted(Collection<LiveFile> files) {
        return groups(files, file -> file.deletedRows() > 0 || isSmall(file)).stream()
                .filter(group -> group.size() > 1 || group.getFirst().deletedRows() > 0)
                .toList();
    }

    /** Manifests do not say for sure which columns a file has, so any may have one that the table has lost. */
    static List<List<LiveFile>> ofOldValues(Collection<LiveFile> files, TableMetadata table) {
        boolean lostColumns = table.schemas().stream()
                .flatMap(schema -> schema.columns().stream())
                .anyMatch(column -> table.schema().findField(column.fieldId()) == null);
        return groups(files, file -> lostColumns || file.deletedRows() > 0);
    }

    private static boolean isSmall(LiveFile file) {
        return file.data().fileSizeInBytes() < LARGE_BYTES && file.data().recordCount() < LARGE_ROWS;
    }

    private static List<List<LiveFile>> groups(Collection<LiveFile> files, Predicate<LiveFile> chosen) {
        var groups = new ArrayList<List<LiveFile>>();
        for (var partition : files.stream()
                .filter(chosen)
                .collect(groupingBy(LiveFile::partitionKey, LinkedHashMap::new, toList()))
                .values()) {
            long bytes = GROUP_BYTES;
            for (LiveFile file : partition) {
                if (bytes >= GROUP_BYTES || groups.getLast().size() == GROUP_FILES) {
                    groups.add(new ArrayList<>());
                    bytes = 0;
                }
                groups.getLast().add(file);
                bytes += file.data().fileSizeInBytes();
            }
        }
        return groups;
    }
}
