package io.tarn.writer.index;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.dynatrace.hash4j.hashing.Hashing;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.batch.Batch;
import io.tarn.writer.parquet.Selection;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** The indexes of data files, on local disk. It is only a cache: what is missing is built again from Parquet. */
public final class IndexStore {
    /** Well under the 65,530 mappings that Linux allows a process. */
    private static final int MOST_MAPPED = 20_000;

    private static final Duration KEPT_UNCHANGED = Duration.ofDays(30);

    private final Path folder;
    private final Cache<String, FileIndex> mapped = Caffeine.newBuilder()
            .maximumSize(MOST_MAPPED)
            .executor(Runnable::run)
            .build();

    public IndexStore(Path folder) {
        this.folder = folder;
    }

    public IndexWriter create(String dataFile, KeyCodec codec) throws IOException {
        return new IndexWriter(codec, path(dataFile, codec));
    }

    /** @param rows reads the codec's columns of the whole file, should the index need building */
    public FileIndex get(String dataFile, KeyCodec codec, Supplier<Iterator<Batch>> rows) {
        var key = dataFile + codec.signature();
        var index = mapped.getIfPresent(key);
        if (index != null) {
            return index;
        }
        try {
            var path = path(dataFile, codec);
            index = FileIndex.open(path);
            if (index == null) {
                build(dataFile, codec, rows.get());
                index = FileIndex.open(path);
            }
            if (index == null) {
                throw new IOException("the key index %s is damaged as soon as it is written".formatted(path));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        mapped.put(key, index);
        return index;
    }

    /** Deletes all the indexes of these data files. */
    public void forget(Collection<String> dataFiles) {
        dataFiles.stream().collect(groupingBy(this::folderOf)).forEach((ofTable, files) -> {
            var byHash = files.stream().collect(toMap(IndexStore::hash, file -> file, (first, _) -> first));
            for (File index : list(ofTable.toFile())) {
                var hashAndSignature = index.getName().split("-", 2);
                var dataFile = byHash.get(hashAndSignature[0]);
                if (dataFile != null && index.delete()) {
                    mapped.invalidate(dataFile + hashAndSignature[1]);
                }
            }
        });
    }

    /** Deletes the indexes in a folder of the warehouse that were written before a time, but for those of these files. */
    public void forgetAllBut(Collection<String> dataFiles, String dataFolder, Instant before) {
        var kept = dataFiles.stream().map(IndexStore::hash).collect(toSet());
        for (File index : list(folder.resolve(hash(dataFolder)).toFile())) {
            if (index.lastModified() <= before.toEpochMilli()
                    && !kept.contains(index.getName().split("-", 2)[0])) {
                index.delete();
            }
        }
    }

    /** Deletes the indexes of tables that have long been still, since they may have been dropped. */
    public void prune() {
        long cutoff = Instant.now().minus(KEPT_UNCHANGED).toEpochMilli();
        for (File ofTable : list(folder.toFile())) {
            if (ofTable.lastModified() < cutoff) {
                deleteFolder(ofTable);
            }
        }
    }

    /** Deletes the indexes of all the data files in a folder of the warehouse. */
    public void forgetFolder(String dataFolder) {
        deleteFolder(folder.resolve(hash(dataFolder)).toFile());
    }

    private void build(String dataFile, KeyCodec codec, Iterator<Batch> rows) throws IOException {
        try (var writer = create(dataFile, codec)) {
            while (rows.hasNext()) {
                var batch = rows.next();
                writer.add(batch, Selection.all(batch.size()));
            }
            writer.finish();
        }
    }

    private Path path(String dataFile, KeyCodec codec) {
        return folderOf(dataFile).resolve(hash(dataFile) + "-" + codec.signature());
    }

    private Path folderOf(String dataFile) {
        return folder.resolve(hash(dataFile.substring(0, dataFile.lastIndexOf('/'))));
    }

    private static void deleteFolder(File ofTable) {
        list(ofTable).forEach(File::delete);
        ofTable.delete();
    }

    private static List<File> list(File folder) {
        return List.of(requireNonNullElse(folder.listFiles(), new File[0]));
    }

    private static String hash(String location) {
        return HexFormat.of()
                .formatHex(Hashing.xxh3_128().hashCharsTo128Bits(location).toByteArray());
    }
}
