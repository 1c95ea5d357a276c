package io.tarn.writer.storage;

import io.tarn.writer.index.IndexStore;
import io.tarn.writer.parquet.PageCache;
import java.util.Collection;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all sessions share: the warehouse's files, the caches of them, and memory. */
public record Storage(FileIO io, IndexStore indexes, PageCache pages, MemoryBudget budget, WriterMetrics metrics) {
    private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

    /** Deletes files that nothing names, with their indexes. What it fails to delete is an orphan for later. */
    public void delete(Collection<String> files) {
        if (files.isEmpty()) {
            return;
        }
        indexes.forget(files);
        try {
            if (io instanceof SupportsBulkOperations bulk) {
                bulk.deleteFiles(files);
            } else {
                files.forEach(io::deleteFile);
            }
        } catch (RuntimeException e) {
            LOG.warn("Some of {} unused files could not be deleted", files.size(), e);
        }
    }
}
