package io.tarn.writer.table;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.writer.index.FileIndex;
import io.tarn.writer.index.KeyCodec;
import io.tarn.writer.index.Keys;
import io.tarn.writer.parquet.ParquetFile;
import io.tarn.writer.parquet.PositionDeletes;
import io.tarn.writer.storage.FolderFiles;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The data files that hold a table's rows, committed or not, and what the next snapshot must say of them. */
public final class FileSet {
    private final Storage storage;
    private final Map<String, LiveFile> live = new LinkedHashMap<>();
    private List<DataFile> removed = new ArrayList<>();
    private List<DeleteFile> removedDeletes = new ArrayList<>();

    FileSet(Storage storage) {
        this.storage = storage;
    }

    /** Delete files of other engines that span data files, or whose data file is gone, go with the next snapshot. */
    static FileSet read(TableMetadata table, Set<Integer> boundsOf, Storage storage) {
        var files = new FileSet(storage);
        var stored = StoredFiles.read(table, storage.io(), boundsOf);
        var folder = FolderFiles.of(table, storage.io());
        Stream.concat(stored.data().stream(), stored.deletes().stream())
                .forEach(file -> folder.require(file.location()));
        for (DataFile data : stored.data()) {
            var file = new LiveFile(data, table.spec(data.specId()));
            file.committed = true;
            if (files.live.put(data.location(), file) != null) {
                throw damaged(table, "names the file %s twice".formatted(data.location()));
            }
        }
        var shared = new ArrayList<DeleteFile>();
        for (DeleteFile deletes : stored.deletes()) {
            if (deletes.content() == FileContent.EQUALITY_DELETES) {
                throw damaged(table, "has equality deletes, which Tarn does not read");
            }
            var target = ContentFileUtil.referencedDataFileLocation(deletes);
            var file = target == null ? null : files.appliedTo(target, deletes);
            if (file != null) {
                file.deleteFiles = Stream.concat(file.deleteFiles.stream(), Stream.of(deletes))
                        .toList();
                file.dirty = file.deleteFiles.size() > 1;
            } else {
                (target == null ? shared : files.removedDeletes).add(deletes);
            }
        }
        shared.forEach(files::split);
        return files;
    }

    public Collection<LiveFile> all() {
        return Collections.unmodifiableCollection(live.values());
    }

    /** Gives new files, and those whose spec is not kept, the table's spec for them. */
    public void label(Predicate<PartitionSpec> kept, UnaryOperator<PartitionSpec> tableSpecs) {
        var targets = new IdentityHashMap<PartitionSpec, FileCopier>();
        var survivors = new IdentityHashMap<PartitionSpec, Boolean>();
        for (LiveFile file : live.values()) {
            if (!file.committed || !survivors.computeIfAbsent(file.spec, kept::test)) {
                file.relabel(targets.computeIfAbsent(file.spec, spec -> new FileCopier(tableSpecs.apply(spec))));
            }
        }
    }

    /** Writes one delete file, with all its deletes so far, for each data file that has new ones. */
    public Delta seal(Layout layout, int formatVersion, FileIO io) {
        List.copyOf(live.values()).stream()
                .filter(file -> file.dirty && !file.rewriting)
                .filter(file -> file.deleted(io).getLongCardinality() >= file.data.recordCount())
                .forEach(this::remove);
        var dirty = live.values().stream().filter(file -> file.dirty).toList();
        dirty.forEach(file -> removedDeletes.addAll(file.deleteFiles));
        var addedDeletes = Parallel.map(dirty, file -> writeDeletes(file, formatVersion, layout, io));
        var added = new ArrayList<DataFile>();
        var copiers = new IdentityHashMap<PartitionSpec, FileCopier>();
        for (LiveFile file : live.values()) {
            if (!file.committed) {
                added.add(file.data);
                file.data = copiers.computeIfAbsent(file.spec, FileCopier::new)
                        .copyWithBounds(file.data, layout.boundsWorthKeeping());
                file.committed = true;
            }
        }
        var delta = new Delta(added, addedDeletes, removed, removedDeletes);
        removed = new ArrayList<>();
        removedDeletes = new ArrayList<>();
        return delta;
    }

    void add(List<LiveFile> files) {
        files.forEach(file -> live.put(file.data.location(), file));
    }

    void remove(LiveFile file) {
        live.remove(file.data.location());
        if (file.committed) {
            removed.add(file.data);
            removedDeletes.addAll(file.deleteFiles);
        }
    }

    /** Deletes one live row for each key, if there is one. */
    void delete(Keys keys, Layout layout) {
        var done = new boolean[keys.size()];
        probe(keys, layout.key(), layout, file -> new FileIndex.Matches() {
            @Override
            public boolean isDone(int key) {
                return done[key];
            }

            @Override
            public boolean offer(int key, int position) {
                done[key] = file.deleted(storage.io()).checkedAdd(position);
                file.dirty |= done[key];
                return done[key];
            }
        });
    }

    /** The positions of the live rows that have any of the keys. */
    Map<DataFile, RoaringBitmap> find(Keys keys, KeyCodec codec, Layout layout) {
        var found = new LinkedHashMap<DataFile, RoaringBitmap>();
        probe(keys, codec, layout, file -> new FileIndex.Matches() {
            @Override
            public boolean isDone(int key) {
                return false;
            }

            @Override
            public boolean offer(int key, int position) {
                if (!file.deleted(storage.io()).contains(position)) {
                    found.computeIfAbsent(file.data, _ -> new RoaringBitmap()).add(position);
                }
                return false;
            }
        });
        return found;
    }

    private void probe(Keys keys, KeyCodec codec, Layout layout, Function<LiveFile, FileIndex.Matches> matches) {
        keys.sort();
        for (LiveFile file : live.values()) {
            if (keys.size() > 0 && codec.mayBeIn(file.data, keys)) {
                var index = storage.indexes().get(file.data.location(), codec, () -> {
                    storage.metrics().indexBuilds().increment();
                    return new FileRows(ParquetFile.open(storage.io(), file.data), codec.columns(), layout.schema());
                });
                index.match(keys, matches.apply(file));
            }
        }
    }

    private DeleteFile writeDeletes(LiveFile file, int formatVersion, Layout layout, FileIO io) {
        var deletes = DeleteFiles.write(file, formatVersion, layout, io);
        storage.metrics().deleteBytes().increment((double) deletes.fileSizeInBytes());
        file.deleteFiles = List.of(deletes);
        file.dirty = false;
        return deletes;
    }

    private void split(DeleteFile shared) {
        PositionDeletes.read(ParquetFile.open(storage.io(), shared)).forEach((target, positions) -> {
            var file = appliedTo(target, shared);
            if (file != null) {
                file.deleted(storage.io()).or(positions);
                file.dirty = true;
            }
        });
        removedDeletes.add(shared);
    }

    private @Nullable LiveFile appliedTo(String dataFile, DeleteFile deletes) {
        var file = live.get(dataFile);
        return file != null && file.data.dataSequenceNumber() <= deletes.dataSequenceNumber() ? file : null;
    }

    private static TarnException damaged(TableMetadata table, String fault) {
        return new TarnException(
                ErrorCode.CONFLICT,
                "the table at %s %s. Another engine has changed it: compact it there, or reload it."
                        .formatted(table.location(), fault));
    }
}
