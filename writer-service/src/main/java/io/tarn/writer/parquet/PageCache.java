package io.tarn.writer.parquet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.batch.DataType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** The footers and decoded pages that look-ups used last. Files never change, so nothing in it goes stale. */
public final class PageCache {
    private final Cache<String, ParquetFile> files;
    private final Cache<Key, Page> pages;

    /** @param type the one that the values were promoted to */
    record Key(String file, long offset, DataType type) {}

    public PageCache(long bytes) {
        files = Caffeine.newBuilder()
                .maximumWeight(bytes / 4)
                .weigher((String _, ParquetFile file) -> Math.clamp(file.roughHeapBytes(), 0, Integer.MAX_VALUE))
                .executor(Runnable::run)
                .build();
        pages = Caffeine.newBuilder()
                .maximumWeight(bytes - bytes / 4)
                .weigher((Key _, Page page) -> Math.clamp(page.roughHeapBytes(), 0, Integer.MAX_VALUE))
                .executor(Runnable::run)
                .build();
    }

    public ParquetFile open(FileIO io, DataFile file) {
        return files.get(file.location(), _ -> new ParquetFile(io, file, this));
    }

    @Nullable
    Page get(Key key) {
        return pages.getIfPresent(key);
    }

    void put(Key key, Page page) {
        pages.put(key, page);
    }
}
