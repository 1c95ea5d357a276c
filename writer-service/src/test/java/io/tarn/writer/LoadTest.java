package io.tarn.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;

class LoadTest extends OneTable {
    private final UUID load = UUID.randomUUID();

    @Test
    void aLoadReplacesADroppedTableAndKeepsItsPlaceHistoryAndIds() {
        createWith(rows(0, 5, "old"));
        apply(new Change.MarkDropped(1));
        commit();
        var before = lake.catalog.metadata(1);
        var fields = List.of(FIELDS.getFirst(), new Field("label", DataType.Primitive.INT));

        stream.stage(load, 1, NAME, shape(fields, ""));
        writeChunk(0, fields, List.of(Values.row(7L, 8)));
        publish();

        var after = lake.catalog.metadata(1);
        assertHolds(List.of(Values.row(7L, 8)));
        assertThat(before.properties()).containsKey("tarn.dropped");
        assertThat(after.properties()).doesNotContainKey("tarn.dropped");
        assertThat(after.location()).isEqualTo(before.location());
        assertThat(after.schema().columns()).extracting(NestedField::fieldId).containsExactly(1, 3);
        assertThat(Values.read(lake.table(1), before.currentSnapshot().snapshotId()))
                .isEqualTo(rows(0, 5, "old"));
    }

    @Test
    void changesToALoadUseTheIndexThatWasWrittenWithItEvenInALaterSession() {
        stream.stage(load, 1, NAME, SHAPE);
        writeChunk(0, FIELDS, rows(0, 100, "a"));
        stream = lake.open();

        apply(new Change.Adopt(1, load));
        send(Operation.UPSERT, rows(50, 150, "b"));
        apply(new Change.Publish(1, NAME));
        commit();

        assertHolds(rows(0, 50, "a"), rows(50, 150, "b"));
        assertThat(lake.storage.metrics().indexBuilds().count()).isZero();
    }

    @Test
    void aPublishedLoadKeepsItsFilesWhenTheReplyToItsCommitIsLost() {
        stream.stage(load, 1, NAME, SHAPE);
        writeChunk(0, FIELDS, rows(0, 9, "a"));
        lake.catalog.losesNextReply = true;
        assertThatThrownBy(this::publish).hasMessageContaining("TIMED_OUT");

        reopen();
        commit();

        assertHolds(rows(0, 9, "a"));
        assertThat(lake.loads.list("stream")).isEmpty();
    }

    @Test
    void aLoadThatACommitDoesNotListGoesWithItsFilesAndOnlyItsLateChunkFails() {
        stream.stage(load, 1, NAME, SHAPE);
        writeChunk(0, FIELDS, rows(0, 9, "a"));
        commit(load);
        assertThat(parquetFiles()).hasSize(1);

        commit();

        assertThatThrownBy(() -> writeChunk(1, FIELDS, rows(9, 10, "a"))).hasMessageContaining("STREAM_BROKEN");
        assertThat(parquetFiles()).isEmpty();
        assertThat(TestLake.commit(stream)).isEqualTo(3);
    }

    @Test
    void droppingAStreamsLoadsDeletesTheirFilesButNotThoseOfOneThatWasPublished() {
        stream.stage(load, 1, NAME, SHAPE);
        writeChunk(0, FIELDS, rows(0, 9, "a"));
        var published = parquetFiles();
        var unfinished = UUID.randomUUID();
        stream.stage(unfinished, 2, new TableName("shop", "other"), SHAPE);
        var chunk = stream.chunk(unfinished, 0);
        chunk.write(Values.batch(FIELDS, rows(0, 9, "b")));
        chunk.end("chunk 0");
        lake.catalog.losesNextReply = true;
        assertThatThrownBy(this::publish).hasMessageContaining("TIMED_OUT");

        lake.bus.call(WriterEndpoints.DROP_LOADS, new WriterEndpoints.Open("stream", 2));

        assertThat(parquetFiles()).isEqualTo(published);
        assertThat(lake.loads.list("stream")).isEmpty();
    }

    @Test
    void aChunkWhoseFilesAreGoneMustBeWrittenAgain() throws IOException {
        stream.stage(load, 1, NAME, SHAPE);
        writeChunk(0, FIELDS, rows(0, 9, "a"));
        var kept = parquetFiles();
        writeChunk(1, FIELDS, rows(9, 12, "a"));
        Files.delete(parquetFiles().stream()
                .filter(file -> !kept.contains(file))
                .findFirst()
                .orElseThrow());

        assertThat(lake.open().stage(load, 1, NAME, SHAPE)).containsExactly("chunk 0");
    }

    @Test
    void aChunkWrittenAgainReplacesTheFirstAttempt() {
        stream.stage(load, 1, NAME, SHAPE);
        writeChunk(0, FIELDS, rows(0, 9, "first"));
        writeChunk(0, FIELDS, rows(0, 5, "second"));
        publish();

        assertHolds(rows(0, 5, "second"));
        assertThat(parquetFiles()).hasSize(1);
    }

    @Test
    void aFrozenTableForgetsItsUncommittedRowsAndIsBehindUntilALoadIsPublished() {
        createWith(rows(0, 3, "a"));
        apply(new Change.Truncate(1));
        send(Operation.INSERT, rows(5, 6, "b"));
        apply(new Change.Freeze(1));
        commit();
        stream = lake.open();
        commit();

        assertHolds(rows(0, 3, "a"));
        assertThat(lake.catalog.load().tables().get(1).behindSince()).isOne();
        stream.stage(load, 1, NAME, SHAPE);
        publish();
        assertHolds();
        assertThat(lake.catalog.load().tables().get(1).behindSince()).isNull();
    }

    @Test
    void aLoadOfVeryManyFilesAndColumnsKeepsOnlyKeyBoundsForTheRestAndStillTakesChanges() {
        var fields = IntStream.range(0, 1000)
                .mapToObj(column -> new Field("c" + column, DataType.Primitive.LONG))
                .toList();
        var rows = LongStream.range(0, 103)
                .mapToObj(id -> Collections.<Object>nCopies(fields.size(), id))
                .toList();
        stream.stage(load, 1, NAME, shape(fields, "/{c1, identity}"));
        writeChunk(0, fields, rows);
        publish();

        assertThat(lake.table(1).newScan().includeColumnStats().planFiles())
                .filteredOn(task -> task.file().lowerBounds().keySet().equals(Set.of(1)))
                .hasSize(3);
        send(Operation.DELETE, fields, rows.subList(1, 103));
        commit();
        assertHolds(rows.subList(0, 1));
    }

    @Test
    void aChunkWithMorePartitionsThanOpenFilesKeepsEveryRow() {
        var fields = List.of(new Field("id", DataType.Primitive.LONG), new Field("part", DataType.Primitive.LONG));
        var rows = LongStream.range(0, 400)
                .mapToObj(id -> List.<Object>of(id, id % 40))
                .toList();
        stream.stage(load, 1, NAME, shape(fields, "/{part, identity}"));
        writeChunk(0, fields, rows);
        publish();

        assertThat(lake.table(1).newScan().planFiles()).hasSize(40);
        send(Operation.DELETE, fields, rows.subList(0, 100));
        commit();
        assertHolds(rows.subList(100, 400));
    }

    @Test
    void aLoadMayBePartitionedByAnInfiniteNumber() {
        var fields = List.of(new Field("id", DataType.Primitive.LONG), new Field("ratio", DataType.Primitive.DOUBLE));
        var rows = List.of(List.<Object>of(1L, Double.NEGATIVE_INFINITY), List.<Object>of(2L, 0.5));
        stream.stage(load, 1, NAME, shape(fields, "/{ratio, identity}"));
        writeChunk(0, fields, rows);
        publish();

        assertHolds(rows);
    }

    @Test
    void aPartitionForEachRowIsRefusedBeforeItsFilesAreWritten() {
        var fields = List.of(new Field("id", DataType.Primitive.LONG));
        var rows = LongStream.range(0, 100_001).mapToObj(List::<Object>of).toList();
        stream.stage(load, 1, NAME, shape(fields, "/{id, identity}"));

        assertThatThrownBy(() -> writeChunk(0, fields, rows))
                .hasMessageContaining("INVALID_PARTITION: the partitioning '/{id, identity}'");
    }

    private void writeChunk(int number, List<Field> fields, List<List<Object>> rows) {
        var chunk = stream.chunk(load, number);
        chunk.write(Values.batch(fields, rows));
        chunk.end("chunk " + number);
    }

    private void publish() {
        apply(new Change.Adopt(1, load), new Change.Publish(1, NAME));
        commit();
    }
}
