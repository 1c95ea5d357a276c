package io.tarn.writer;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.LongVector;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableShape;
import io.tarn.writer.commit.Stamp;
import io.tarn.writer.commit.TableUpdate;
import io.tarn.writer.storage.MemoryBudget;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.storage.WriterMetrics;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.TableRows;
import io.tarn.writer.table.TableScan;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes, reads and commits a tiny table in memory, so that a job's first commit does not wait for classes to load. */
final class WarmUp {
    private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);
    private static final int ROWS = 256;
    private static final List<Field> FIELDS = List.of(
            new Field("id", DataType.Primitive.LONG),
            new Field("price", new DataType.Decimal(10, 2)),
            new Field("text", DataType.Primitive.STRING));

    private WarmUp() {}

    static void run(Storage real) {
        var location = "memory://" + UUID.randomUUID();
        var budget = new MemoryBudget(0);
        var storage = new Storage(
                new InMemoryFileIO(),
                real.indexes(),
                real.pages(),
                budget,
                WriterMetrics.register(new SimpleMeterRegistry(), budget));
        try {
            exercise(location, storage);
        } catch (RuntimeException e) {
            LOG.warn("The writer could not warm up", e);
        }
        storage.indexes().forgetFolder(Layout.dataFolder(location));
    }

    private static void exercise(String location, Storage storage) {
        var ids = new AtomicInteger();
        var shape = new TableShape(FIELDS, List.of("id"), Partitioning.parse("/{text, identity}"), Duration.ZERO);
        var rows = new TableRows(
                Layout.of(location, shape, _ -> null, null, ids::incrementAndGet), null, ids::incrementAndGet, storage);
        var table = TableUpdate.newTable(rows.layout());
        for (int size = ROWS, commit = 1; commit <= 3; commit++, size = commit) {
            rows.apply(batch(size, commit), Collections.nCopies(size, Operation.UPSERT));
            var update = new TableUpdate(table, storage.io(), new Stamp(commit, ""));
            update.write(rows);
            table = TableMetadataParser.fromJson(
                    TableMetadataParser.toJson(update.draft().current()));
            rows.committed(table);
        }
        new TableScan(table, FIELDS, storage).forEachRemaining(_ -> {});
    }

    private static Batch batch(int size, int round) {
        var batch = new BatchBuilder(FIELDS, size);
        for (int row = 0; row < size; row++) {
            ((LongVector) batch.column(0)).append((long) row * round);
            ((LongVector) batch.column(1)).append(round);
            ((BytesVector) batch.column(2)).append("text");
            batch.endRow();
        }
        return batch.build();
    }
}
