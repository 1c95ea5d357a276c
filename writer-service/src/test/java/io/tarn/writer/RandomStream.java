package io.tarn.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.lake.TableEndpoints;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.TableShape;
import io.tarn.writer.table.Layout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/** Drives the writer with random steps, and keeps a model of what each commit should leave. */
final class RandomStream {
    private final TestLake lake;
    private final Random random;
    private final RandomTables make;
    private final Map<Long, Map<List<Object>, Long>> history = new HashMap<>();
    private Map<Integer, ModelTable> tables = new TreeMap<>();
    private Map<Integer, ModelTable> committed = new TreeMap<>();
    /** Those with a load that the next commit publishes. */
    private final Set<Integer> publishing = new HashSet<>();

    private LakeStream stream;
    private int lastNumber;

    RandomStream(TestLake lake, long seed) {
        this.lake = lake;
        random = new Random(seed);
        make = new RandomTables(random);
        stream = lake.open();
    }

    void step() {
        int choice = random.nextInt(100);
        if (tables.isEmpty() || (choice < 3 && tables.size() < 3)) {
            create();
            return;
        }
        int table = make.pick(List.copyOf(tables.keySet()));
        if (choice < 45) {
            change(table);
        } else if (choice < 57) {
            find(table);
        } else if (choice < 64) {
            alter(table);
        } else if (choice < 67) {
            load(table);
        } else if (choice < 68) {
            apply(new Change.Truncate(table));
            tables.get(table).rows().clear();
        } else if (choice < 69) {
            apply(new Change.Remove(table));
            tables.remove(table);
        } else if (choice < 71) {
            var renamed = new ModelTable(
                    newName(), tables.get(table).shape(), tables.get(table).rows());
            apply(new Change.Rename(table, renamed.name()));
            tables.put(table, renamed);
        } else if (choice < 74) {
            restart();
        } else if (choice < 75) {
            lake.catalog.losesNextReply = true;
            assertThatThrownBy(() -> TestLake.commit(stream)).hasMessageContaining("TIMED_OUT");
            committed = copy(tables);
            restart();
        } else if (choice < 78) {
            lake.pass(Duration.ofSeconds(random.nextInt(150)));
        } else if (choice < 82) {
            maintain();
        } else {
            commit();
        }
    }

    /** As a user would ask for it, of a running stream or of one at rest. */
    private void maintain() {
        commit();
        boolean atRest = random.nextBoolean();
        if (atRest) {
            stream.close();
        }
        tables.forEach((number, table) -> {
            var health =
                    lake.bus.call(random.nextBoolean() ? TableEndpoints.COMPACT : TableEndpoints.PURGE, table.name());
            assertThat(health.deleteFiles()).isZero();
            assertThat(health.rows()).isEqualTo(table.rows().size());
        });
        if (atRest) {
            restart();
        }
        tables.forEach(this::check);
    }

    /** Reads every snapshot that is left, so expiry cannot have taken a file that one needs. */
    void finish() {
        commit();
        lake.awaitMaintenance();
        for (int number : tables.keySet()) {
            var table = lake.table(number);
            for (Snapshot snapshot : table.snapshots()) {
                if (history.containsKey(snapshot.snapshotId())
                        && snapshot.schemaId() == table.schema().schemaId()) {
                    assertThat(Values.counted(Values.read(table, snapshot.snapshotId())))
                            .isEqualTo(history.get(snapshot.snapshotId()));
                }
            }
        }
        stream.close();
    }

    private void create() {
        var table = new ModelTable(newName(), make.shape(), new ArrayList<>());
        tables.put(++lastNumber, table);
        if (random.nextBoolean()) {
            apply(new Change.Create(lastNumber, table.name(), table.shape()));
        } else {
            load(lastNumber);
        }
    }

    private void change(int number) {
        var table = tables.get(number);
        var rows = new ArrayList<List<Object>>();
        var operations = new ArrayList<Operation>();
        for (int count = random.nextInt(random.nextInt(8) == 0 ? 300 : 12); count > 0; count--) {
            var operation = make.pick(List.of(Operation.values()));
            var known = !table.rows().isEmpty() && random.nextBoolean() ? make.pick(table.rows()) : null;
            var fresh = newRow(table);
            var names = table.shape().names();
            var row = IntStream.range(0, names.size())
                    .mapToObj(
                            column -> (known != null && table.shape().key().contains(names.get(column)) ? known : fresh)
                                    .get(column))
                    .toList();
            operations.add(operation);
            rows.add(table.apply(operation, row));
        }
        apply(new Change.Rows(number, Values.batch(table.shape().fields(), rows), operations));
    }

    private void find(int number) {
        var table = tables.get(number);
        var match = someFields(table);
        var wanted = someFields(table);
        var values = IntStream.range(0, 1 + random.nextInt(4))
                .mapToObj(_ -> table.project(
                        table.rows().isEmpty() || random.nextBoolean() ? newRow(table) : make.pick(table.rows()),
                        names(match)))
                .toList();
        var columns = match.stream()
                .map(field -> new Lookup.Column(field.name(), null))
                .toList();
        var found = new ArrayList<List<Object>>();
        stream.find(
                new Lookup(number, columns, Values.batch(match, values), names(wanted)),
                batch -> found.addAll(Values.rows(wanted, batch)));
        var expected = table.rows().stream()
                .filter(row -> values.contains(table.project(row, names(match))))
                .filter(row -> !table.project(row, names(match)).contains(null))
                .map(row -> table.project(row, names(wanted)))
                .toList();
        assertThat(Values.counted(found)).isEqualTo(Values.counted(expected));
    }

    private void alter(int number) {
        var table = tables.get(number);
        var fields = new ArrayList<Field>();
        var formerNames = new HashMap<String, String>();
        for (Field old : table.shape().fields()) {
            // Unmapped values go by their column's name, so a producer loads such a table again instead.
            boolean fixed = old.type() == DataType.Primitive.DATE;
            if (fixed || random.nextInt(6) > 0) {
                var name = fixed || random.nextInt(6) > 0
                        ? old.name()
                        : make.unusedName(Stream.concat(fields.stream(), table.shape().fields().stream())
                                .toList());
                fields.add(new Field(name, random.nextInt(4) == 0 ? RandomTables.wider(old.type()) : old.type()));
                formerNames.put(name, old.name());
            }
        }
        if (fields.isEmpty() || (fields.size() < 6 && random.nextBoolean())) {
            fields.add(
                    random.nextInt(fields.size() + 1),
                    new Field(make.unusedName(fields), make.pick(RandomTables.TYPES)));
        }
        var rows = table.rows().stream()
                .map(row -> fields.stream()
                        .map(field -> formerNames.containsKey(field.name())
                                ? RandomTables.widen(
                                        table.project(row, List.of(formerNames.get(field.name())))
                                                .getFirst(),
                                        field.type())
                                : null)
                        .toList())
                .collect(Collectors.toCollection(ArrayList::new));
        var shape = make.shape(fields);
        if (!new ModelTable(table.name(), shape, rows).keyTellsRowsApart()) {
            shape = new TableShape(shape.fields(), shape.names(), shape.partitioning(), shape.retention());
        }
        tables.put(number, new ModelTable(table.name(), shape, rows));
        apply(new Change.Alter(number, shape, formerNames));
    }

    private void load(int number) {
        if (publishing.contains(number) || (committed.containsKey(number) && random.nextBoolean())) {
            commit();
        }
        var old = tables.remove(number);
        var shape = random.nextBoolean() ? make.shape() : make.shape(old.shape().fields());
        var table = new ModelTable(old.name(), shape, new ArrayList<>());
        var load = UUID.randomUUID();
        apply(new Change.Freeze(number));
        assertThat(stream.stage(load, number, table.name(), shape)).isEmpty();
        var markers = new ArrayList<String>();
        for (int chunk = 0, chunks = random.nextInt(4); chunk < chunks; chunk++) {
            writeChunk(table, load, chunk).end("chunk " + chunk);
            markers.add("chunk " + chunk);
            if (random.nextInt(4) == 0) {
                writeChunk(table.copy(), load, chunk + 2).end("after a gap");
                writeChunk(table.copy(), load, chunk + 1);
                TestLake.commit(stream, load);
                committed = copy(tables);
                restart();
                assertThat(stream.stage(load, number, table.name(), shape)).isEqualTo(markers);
            }
        }
        tables.put(number, table);
        apply(new Change.Adopt(number, load));
        change(number);
        if (random.nextBoolean()) {
            TestLake.commit(stream, load);
            alter(number);
            change(number);
        }
        apply(new Change.Publish(number, table.name()));
        publishing.add(number);
        commit();
    }

    private LakeStream.Chunk writeChunk(ModelTable table, UUID load, int number) {
        var chunk = stream.chunk(load, number);
        for (int batches = random.nextInt(3); batches > 0; batches--) {
            var rows = IntStream.range(0, random.nextInt(120))
                    .mapToObj(_ -> table.apply(Operation.INSERT, newRow(table)))
                    .toList();
            chunk.write(Values.batch(table.shape().fields(), rows));
        }
        return chunk;
    }

    private void commit() {
        if (random.nextBoolean()) {
            lake.awaitMaintenance();
        }
        TestLake.commit(stream);
        committed = copy(tables);
        publishing.clear();
        assertThat(lake.catalog.load().tables().keySet()).isEqualTo(tables.keySet());
        tables.forEach(this::check);
    }

    private void check(int number, ModelTable model) {
        var table = lake.table(number);
        var expected = Values.counted(model.rows());
        assertThat(lake.catalog.load().tables().get(number).name()).isEqualTo(model.name());
        assertThat(Layout.fieldsOf(table.schema())).isEqualTo(model.shape().fields());
        var earlier = history.put(table.currentSnapshot().snapshotId(), expected);
        if (earlier != null) {
            assertThat(earlier).isEqualTo(expected);
            return;
        }
        assertThat(Values.counted(Values.read(table))).isEqualTo(expected);
        var summary = table.currentSnapshot().summary();
        assertThat(Long.parseLong(summary.get("total-records")) - Long.parseLong(summary.get("total-position-deletes")))
                .isEqualTo(model.rows().size());
        assertThat(Long.parseLong(summary.get("total-delete-files")))
                .isLessThanOrEqualTo(Long.parseLong(summary.get("total-data-files")));
        var scanned = new ArrayList<List<Object>>();
        stream.scan(number, batch -> scanned.addAll(Values.rows(model.shape().fields(), batch)));
        assertThat(Values.counted(scanned)).isEqualTo(expected);
    }

    private void restart() {
        if (random.nextBoolean()) {
            stream.close();
            lake.awaitMaintenance();
            lake.storage
                    .indexes()
                    .forget(lake.filesIn("lake").stream()
                            .map(file -> "file://" + file)
                            .toList());
        }
        stream = lake.open();
        tables = copy(committed);
        publishing.clear();
        tables.forEach((number, table) -> apply(new Change.Declare(number, table.shape())));
    }

    private List<Object> newRow(ModelTable table) {
        return make.row(
                table.shape().fields(), table.shape().partitioning().parts().isEmpty() ? 200 : 5);
    }

    private List<Field> someFields(ModelTable table) {
        var fields = new ArrayList<>(table.shape().fields());
        Collections.shuffle(fields, random);
        return fields.subList(0, 1 + random.nextInt(Math.min(3, fields.size())));
    }

    private TableName newName() {
        return new TableName("shop", "t" + random.nextLong(Long.MAX_VALUE));
    }

    private void apply(Change change) {
        stream.apply(List.of(change));
    }

    private static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::name).toList();
    }

    private static Map<Integer, ModelTable> copy(Map<Integer, ModelTable> tables) {
        var copy = new TreeMap<Integer, ModelTable>();
        tables.forEach((number, table) -> copy.put(number, table.copy()));
        return copy;
    }
}
