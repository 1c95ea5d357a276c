package io.tarn.writer;

import static io.tarn.writer.Values.row;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.Field;
import io.tarn.common.bus.Nothing;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Folding;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.writer.table.StoredFiles;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class StreamTest extends OneTable {
    @Test
    void aTransactionLargerThanMemoryShowsAllAtOnce() {
        createWith(rows(0, 10, "old"));
        for (long first = 0; first < 200_000; first += 10_000) {
            send(Operation.UPSERT, rows(first, first + 10_000, "new"));
        }
        send(Operation.DELETE, rows(5, 199_990, ""));
        stream.find(lookup("id", List.of(row(1L))), _ -> {});

        assertThat(lake.storage.metrics().spills().count()).isPositive();
        assertHolds(rows(0, 10, "old"));
        commit();
        assertHolds(rows(0, 5, "new"), rows(199_990, 200_000, "new"));
    }

    @Test
    void aFileIsIndexedPastTheRowsThatOneSortHolds() {
        var load = UUID.randomUUID();
        stream.stage(load, 1, NAME, SHAPE);
        var chunk = stream.chunk(load, 0);
        for (long first = 590_000; first >= 0; first -= 10_000) {
            chunk.write(Values.batch(FIELDS, rows(first, first + 10_000, "a")));
        }
        chunk.end("");
        apply(new Change.Adopt(1, load), new Change.Publish(1, NAME));
        for (long first = 0; first < 600_000; first += 10_000) {
            send(Operation.DELETE, rows(first + 1, first + 10_000, ""));
        }
        commit();

        assertThat(scan(FIELDS))
                .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 60)
                        .mapToObj(id -> row(id * 10_000, "a"))
                        .toList());
    }

    @Test
    void everyTypeSurvivesManyPagesAndADictionaryThatOverflows() {
        var fields = new ArrayList<>(List.of(FIELDS.getFirst()));
        RandomTables.TYPES.forEach(type -> fields.add(new Field("c" + fields.size(), type)));
        var make = new RandomTables(new Random(1));
        var rows = LongStream.range(0, 20_000)
                .mapToObj(id -> Stream.concat(
                                Stream.of(id),
                                make.row(fields.subList(1, fields.size()), id < 9000 ? 9 : 100_000).stream())
                        .toList())
                .toList();
        var load = UUID.randomUUID();
        stream.stage(load, 1, NAME, shape(fields, ""));
        var chunk = stream.chunk(load, 0);
        chunk.write(Values.batch(fields, rows));
        chunk.end("");
        apply(new Change.Adopt(1, load), new Change.Publish(1, NAME));
        commit();

        assertHolds(rows);
        assertThat(scan(fields)).isEqualTo(rows);
        var ids = List.of(0, 8191, 8192, 8193, 17_000, 19_999);
        var values =
                Values.batch(fields.subList(0, 1), ids.stream().map(Values::row).toList());
        var found = new ArrayList<List<Object>>();
        stream.find(
                new Lookup(
                        1,
                        List.of(new Lookup.Column("id", null)),
                        values,
                        shape(fields, "").names()),
                batch -> found.addAll(Values.rows(fields, batch)));
        assertThat(found).isEqualTo(ids.stream().map(rows::get).toList());
    }

    @Test
    void boundsLeaveOutNullsAndNotANumber() {
        var fields = List.of(
                FIELDS.getFirst(),
                FIELDS.getLast(),
                new Field("ratio", Primitive.DOUBLE),
                new Field("sum", new DataType.Decimal(30, 0)));
        apply(new Change.Create(1, NAME, shape(fields, "")));
        send(
                Operation.INSERT,
                fields,
                List.of(
                        row(-3L, "same start é", Double.NaN, new BigDecimal(-7)),
                        row(9L, "same start b", 2.5, new BigDecimal(300)),
                        row(4L, "same start", -1.0, null),
                        row(5L, null, null, new BigDecimal(-6))));
        commit();

        var table = lake.table(1);
        var file = table.newScan()
                .includeColumnStats()
                .planFiles()
                .iterator()
                .next()
                .file();
        Function<Map<Integer, ByteBuffer>, List<String>> texts = bounds -> table.schema().columns().stream()
                .map(column -> Conversions.fromByteBuffer(column.type(), bounds.get(column.fieldId()))
                        .toString())
                .toList();
        assertThat(texts.apply(file.lowerBounds())).containsExactly("-3", "same start", "-1.0", "-7");
        assertThat(texts.apply(file.upperBounds())).containsExactly("9", "same start é", "2.5", "300");
        assertThat(file.nullValueCounts()).isEqualTo(Map.of(1, 0L, 2, 1L, 3, 1L, 4, 1L));
        assertThat(file.nanValueCounts()).isEqualTo(Map.of(3, 1L));
    }

    @Test
    void boundsWidenWithTheirColumn() {
        var narrow = List.of(new Field("id", Primitive.INT), new Field("ratio", Primitive.FLOAT));
        var wide = List.of(new Field("id", Primitive.LONG), new Field("ratio", Primitive.DOUBLE));
        apply(new Change.Create(1, NAME, shape(narrow, "")));
        send(Operation.INSERT, narrow, List.of(row(-1, 5.5f)));
        commit();
        send(Operation.INSERT, narrow, List.of(row(-1, 5.5f)));
        apply(new Change.Alter(1, shape(wide, ""), Map.of("id", "id", "ratio", "ratio")));
        commit();

        var bounds = Map.of(
                1,
                Conversions.toByteBuffer(Types.LongType.get(), -1L),
                2,
                Conversions.toByteBuffer(Types.DoubleType.get(), 5.5));
        assertThat(StoredFiles.read(lake.catalog.metadata(1), lake.warehouse.io(), Set.of(1, 2))
                        .data())
                .extracting(file -> Map.copyOf(file.lowerBounds()))
                .containsExactly(bounds, bounds);
    }

    @Test
    void eachRowLiesInThePartitionThatIcebergComputes() {
        var fields = List.of(FIELDS.getFirst(), new Field("at", Primitive.TIMESTAMP));
        apply(new Change.Create(1, NAME, shape(fields, "/{at, month}/{id, bucket[2]}")));
        long day = 86_400_000_000L;
        var times = List.of(-31 * day - 1, -31 * day, -1L, 0L, 31 * day - 1, 31 * day, 31 * day + 1);
        var rows = LongStream.range(0, 70)
                .mapToObj(id -> row(id, times.get((int) id % 7)))
                .toList();
        send(Operation.INSERT, fields, rows);
        commit();

        var month = Transforms.<Long>month().bind(Types.TimestampType.withoutZone());
        var bucket = Transforms.<Long>bucket(2).bind(Types.LongType.get());
        var expected = rows.stream()
                .map(row -> row(month.apply((Long) row.get(1)), bucket.apply((Long) row.get(0))))
                .toList();
        assertThat(StoredFiles.read(lake.catalog.metadata(1), lake.warehouse.io(), Set.of()).data().stream()
                        .collect(toMap(
                                file -> row(
                                        file.partition().get(0, Integer.class),
                                        file.partition().get(1, Integer.class)),
                                DataFile::recordCount)))
                .isEqualTo(Values.counted(expected));
    }

    @Test
    void aDataFileHasOneDeleteFileHoweverManyCommitsDeleteFromIt() {
        createWith(rows(0, 100, "a"));
        for (long id = 0; id < 3; id++) {
            send(Operation.DELETE, rows(0, id + 1, ""));
            commit();
        }

        assertHolds(rows(3, 100, "a"));
        assertThat(summary("total-delete-files")).isOne();
        assertThat(lake.table(1).currentSnapshot().summary())
                .containsEntry("tarn.commit", "4")
                .containsEntry("tarn.position", "position");
    }

    @Test
    void aCommitThatChangesNothingLeavesTheTableAlone() {
        createWith(rows(0, 3, "a"));
        var before = lake.catalog.metadata(1).metadataFileLocation();
        reopen();
        send(Operation.DELETE, rows(7, 9, ""));
        commit();

        assertThat(lake.catalog.metadata(1).metadataFileLocation()).isEqualTo(before);
    }

    @Test
    void aFoldingFindsTextThatDiffersInCaseInFilesAndInTheBuffer() {
        var weights = new BytesVector(0);
        IntStream.range(0, 128).forEach(point -> weights.append(new byte[] {(byte) Character.toUpperCase(point)}));
        createWith(List.of(row(1L, "Oslo"), row(2L, "Lyon"), row(3L, "OSLO "), row(4L, null)));
        send(Operation.UPSERT, List.of(row(1L, "Pune"), row(5L, "oslo")));

        var values = Values.batch(FIELDS.subList(1, 2), List.of(row("osLo"), row((Object) null)));
        var found = new ArrayList<List<Object>>();
        stream.find(
                new Lookup(1, List.of(new Lookup.Column("label", new Folding("ci", weights))), values, List.of("id")),
                batch -> found.addAll(Values.rows(FIELDS.subList(0, 1), batch)));

        assertThat(found).containsExactlyInAnyOrder(row(3L), row(5L));
    }

    @Test
    void anAnswerStaysAsItWasAtItsFirstPage() {
        apply(new Change.Create(1, NAME, SHAPE));
        send(Operation.INSERT, rows(0, 30_000, "child"));
        apply(new Change.Alter(1, SHAPE, Map.of("id", "id", "label", "label")));
        var found = new AtomicInteger();

        stream.find(lookup("label", List.of(row("child"))), batch -> {
            found.addAndGet(batch.size());
            apply(new Change.Truncate(1));
            commit();
        });

        assertThat(found).hasValue(30_000);
        commit();
        assertThat(parquetFiles()).isEmpty();
    }

    @Test
    void aDamagedIndexIsBuiltAgain() throws IOException {
        createWith(rows(0, 100, "a"));
        for (Path index : lake.filesIn("index")) {
            Files.write(index, new byte[(int) Files.size(index)]);
        }
        reopen();
        send(Operation.DELETE, rows(0, 50, ""));
        commit();

        assertHolds(rows(50, 100, "a"));
        assertThat(lake.storage.metrics().indexBuilds().count()).isOne();
    }

    @Test
    void aLostMessageEndsTheSessionAndItsFilesGo() {
        apply(new Change.Create(1, NAME, SHAPE));
        send(Operation.INSERT, rows(0, 5, "a"));
        apply(new Change.Alter(1, SHAPE, Map.of("id", "id")));
        var afterGap = new WriterEndpoints.Apply(stream.opened().session(), 9, List.of());

        assertThatThrownBy(() -> lake.bus.call(WriterEndpoints.APPLY, afterGap)).hasMessageContaining("STREAM_BROKEN");
        assertThatThrownBy(this::commit).hasMessageContaining("STREAM_BROKEN");
        assertThat(lake.filesIn("lake")).isEmpty();
    }

    @Test
    void aNewSessionEndsTheOneBefore() {
        var _ = lake.open();

        assertThatThrownBy(this::commit).hasMessageContaining("STREAM_BROKEN");
        assertThatThrownBy(() -> new LakeStream(lake.bus, "stream", 0)).hasMessageContaining("FENCED");
    }

    @Test
    void aWarehouseThatCannotBeWrittenIsNamedAsTheCause() throws IOException {
        lake.bus.call(WriterEndpoints.CHECK_WAREHOUSE, Nothing.NOTHING);
        Files.createFile(lake.folder.resolve("lake/shop"));

        assertThatThrownBy(() -> createWith(rows(0, 1, "a"))).hasMessageContainingAll("STORAGE_ERROR", "lake/shop");
        assertThat(lake.filesIn("lake")).hasSize(1);
    }

    private static Lookup lookup(String column, List<List<Object>> values) {
        var field = FIELDS.get(SHAPE.names().indexOf(column));
        return new Lookup(
                1, List.of(new Lookup.Column(column, null)), Values.batch(List.of(field), values), List.of("id"));
    }
}
