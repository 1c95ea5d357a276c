package io.tarn.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.TableShape;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of one simple table share: a lake, a session, and short ways to change and read table 1. */
abstract class OneTable {
    static final TableName NAME = new TableName("shop", "items");
    static final List<Field> FIELDS =
            List.of(new Field("id", DataType.Primitive.LONG), new Field("label", DataType.Primitive.STRING));
    static final TableShape SHAPE = shape(FIELDS, "");

    TestLake lake;
    LakeStream stream;

    @BeforeEach
    void openLake(@TempDir Path folder) {
        lake = new TestLake(folder, 8 << 20);
        stream = lake.open();
    }

    @AfterEach
    void closeLake() {
        lake.close();
    }

    static TableShape shape(List<Field> fields, String partitioning) {
        return new TableShape(
                fields, List.of(fields.getFirst().name()), Partitioning.parse(partitioning), Duration.ofDays(7));
    }

    static List<List<Object>> rows(long from, long to, String label) {
        return LongStream.range(from, to).mapToObj(id -> Values.row(id, label)).toList();
    }

    void apply(Change... changes) {
        stream.apply(List.of(changes));
    }

    void send(Operation operation, List<List<Object>> rows) {
        send(operation, FIELDS, rows);
    }

    void send(Operation operation, List<Field> fields, List<List<Object>> rows) {
        apply(new Change.Rows(1, Values.batch(fields, rows), Collections.nCopies(rows.size(), operation)));
    }

    void createWith(List<List<Object>> rows) {
        apply(new Change.Create(1, NAME, SHAPE));
        send(Operation.INSERT, rows);
        commit();
    }

    void commit(UUID... loads) {
        TestLake.commit(stream, loads);
    }

    void reopen() {
        stream = lake.open();
        apply(new Change.Declare(1, SHAPE));
    }

    List<List<Object>> scan(List<Field> fields) {
        var rows = new ArrayList<List<Object>>();
        stream.scan(1, batch -> rows.addAll(Values.rows(fields, batch)));
        return rows;
    }

    long summary(String name) {
        return Long.parseLong(lake.table(1).currentSnapshot().summary().get(name));
    }

    List<Path> parquetFiles() {
        return lake.filesIn("lake").stream()
                .filter(file -> file.toString().endsWith(".parquet"))
                .toList();
    }

    @SafeVarargs
    final void assertHolds(List<List<Object>>... parts) {
        var expected = new ArrayList<List<Object>>();
        for (var part : parts) {
            expected.addAll(part);
        }
        assertThat(Values.counted(Values.read(lake.table(1)))).isEqualTo(Values.counted(expected));
        assertThat(summary("total-records") - summary("total-position-deletes")).isEqualTo(expected.size());
    }
}
