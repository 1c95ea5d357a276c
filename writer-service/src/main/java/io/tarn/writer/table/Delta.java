package io.tarn.writer.table;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** The files that one snapshot adds and removes. */
public record Delta(
        List<DataFile> added, List<DeleteFile> addedDeletes, List<DataFile> removed, List<DeleteFile> removedDeletes) {
    public static final Delta NONE = new Delta(List.of(), List.of(), List.of(), List.of());

    public Delta removing(StoredFiles files) {
        return new Delta(
                added,
                addedDeletes,
                Stream.concat(removed.stream(), files.data().stream()).toList(),
                Stream.concat(removedDeletes.stream(), files.deletes().stream()).toList());
    }

    public boolean isEmpty() {
        return added.isEmpty() && addedDeletes.isEmpty() && removed.isEmpty() && removedDeletes.isEmpty();
    }
}
