package io.tarn.e2e.catalog;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.bus.Bus;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.catalog.CatalogEndpoints.Committed;
import io.tarn.common.catalog.CatalogEndpoints.ListedTable;
import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.catalog.CatalogEndpoints.TableCommit;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.TableName;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

final class StreamCommitTest {
    private static final Schema SCHEMA = new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
    private static RunningCatalog server;
    private static RESTCatalog engine;

    private final String namespace = Rig.newName("shop");
    private final String stream = "job/" + namespace;
    private final Bus bus = server.services.bus();
    private long fence = server.services.leases().claim(stream);

    @BeforeAll
    static void start() {
        server = new RunningCatalog();
        engine = server.client("engine", Map.of());
    }

    @AfterAll
    static void stop() throws IOException {
        engine.close();
        server.close();
    }

    @Test
    void checkpointAndStateComeBackAsCommitted() {
        assertThat(load()).isEqualTo(new StreamRecord(0, null, Map.of(), Map.of()));
        send(1, new Checkpoint("first", Map.of("a", "1", "b", "1", "c", "1"), Set.of()), List.of(), Set.of(), Set.of());
        send(2, new Checkpoint("second", Map.of("b", "2"), Set.of("c")), List.of(), Set.of(), Set.of());

        assertThat(load()).isEqualTo(new StreamRecord(2, "second", Map.of("a", "1", "b", "2"), Map.of()));
    }

    @Test
    void anEarlierOwnerIsFencedAndLeavesNoFile() {
        commit(create(1, "orders"));
        server.services.leases().claim(stream);

        assertRefused(ErrorCode.FENCED, () -> commit(append(1)));
        assertThat(load().number()).isEqualTo(1);
        assertThat(server.files(metadata(1).location()))
                .containsExactly(metadata(1).metadataFileLocation());
    }

    @Test
    void noCommitOfAnEarlierOwnerLandsAfterAClaim() {
        for (int round = 0; round < 20; round++) {
            var underWay = bus.request(
                    CatalogEndpoints.COMMIT,
                    new StreamCommit(stream, fence, load().number() + 1, position(), List.of(), Set.of(), Set.of()));
            fence = server.services.leases().claim(stream);
            long seen = load().number();
            underWay.otherwiseEmpty().await();

            assertThat(load().number()).isEqualTo(seen);
        }
    }

    @Test
    void aCommitThatRepeatsOrSkipsANumberIsRefused() {
        commit();
        commit();
        for (long number : List.of(1L, 2L, 4L)) {
            assertRefused(ErrorCode.COMMIT_CONFLICT, () -> send(number, position(), List.of(), Set.of(), Set.of()));
        }
    }

    @Test
    void oneStaleTableStopsTheWholeCommit() {
        commit(create(1, "orders"), create(2, "items"));
        var stale = append(2);
        engine.loadTable(name("items").identifier())
                .updateProperties()
                .set("touched", "yes")
                .commit();

        assertRefused(ErrorCode.COMMIT_CONFLICT, () -> commit(append(1), stale, create(3, "users")));
        assertThat(load().number()).isEqualTo(1);
        assertThat(load().tables()).containsOnlyKeys(1, 2);
        assertThat(metadata(1).snapshots()).isEmpty();
    }

    @Test
    void oneCommitSwapsNamesAndGivesAFreedNameToANewTable() {
        commit(create(1, "a"), create(2, "b"), create(3, "c"));
        var formerA = metadata(1).uuid();
        commit(rename(1, "b"), rename(2, "a"), create(4, "c"), rename(3, "c_old"));

        assertThat(IntStream.rangeClosed(1, 4)
                        .mapToObj(table -> load().tables().get(table).name().table()))
                .containsExactly("b", "a", "c_old", "c");
        assertThat(engine.loadTable(name("b").identifier()).uuid()).hasToString(formerA);
    }

    @Test
    void aStreamNeverTakesOverATableThatIsNotItsOwn() {
        commit(create(1, "orders"));
        engine.createTable(name("theirs").identifier(), SCHEMA);

        assertRefused(ErrorCode.TABLE_NOT_OWNED, () -> commit(create(2, "theirs")));
        assertThatThrownBy(() -> commit(rename(1, "theirs"))).hasMessageContaining(namespace + ".theirs");
        assertThatThrownBy(() -> engine.registerTable(
                        name("orders").identifier(), metadata(1).metadataFileLocation(), true))
                .hasMessageContaining(stream);
        assertThat(bus.call(CatalogEndpoints.LIST_TABLES, namespace))
                .containsExactly(new ListedTable("orders", stream), new ListedTable("theirs", null));
    }

    @Test
    void evenAnIdleStreamNoticesThatAnotherEngineTookATable() {
        commit(create(1, "orders"), create(2, "items"));
        engine.dropTable(name("orders").identifier(), false);
        assertRefused(ErrorCode.COMMIT_CONFLICT, () -> send(2, position(), List.of(), Set.of(), Set.of()));

        long next = load().number() + 1;
        engine.renameTable(name("items").identifier(), name("mine").identifier());
        assertRefused(ErrorCode.COMMIT_CONFLICT, () -> send(next, position(), List.of(), Set.of(), Set.of()));
        commit();
        assertThat(load().tables()).isEmpty();
    }

    @Test
    void anotherEngineCannotGiveAStreamsTableTheRowsOfAnother() {
        commit(create(1, "orders"), create(2, "items"));
        var own = metadata(1).location();
        var others = metadata(2).location();

        assertThat(Stream.of(
                        others,
                        own + "0",
                        own + "/.." + others.substring(others.lastIndexOf('/')),
                        own.replace("file:///", "file:/")))
                .map(folder -> server.http()
                        .send("POST", "/v1/namespaces/" + namespace + "/tables/orders", firstSnapshotIn(folder))
                        .status())
                .containsExactly(400, 400, 400, 200);
        assertThatThrownBy(() -> engine.loadTable(name("items").identifier())
                        .updateLocation()
                        .setLocation(others + "-moved")
                        .commit())
                .hasMessageContaining("stays in its folder");
    }

    @Test
    void removedAndPurgedTablesLoseTheirFiles() {
        commit(create(1, "orders"), create(2, "items"));
        var orders = metadata(1).location();
        var items = metadata(2).location();

        send(2, position(), List.of(create(3, "orders")), Set.of(1), Set.of());
        assertThat(server.files(orders)).isEmpty();
        assertThat(server.files(items)).isNotEmpty();

        bus.call(CatalogEndpoints.PURGE_STREAM, stream);
        assertThat(server.files(items)).isEmpty();
        assertThat(load()).isEqualTo(new StreamRecord(0, null, Map.of(), Map.of()));
        assertRefused(ErrorCode.FENCED, this::commit);
    }

    @Test
    void supersededMetadataFilesAreDeleted() {
        commit(create(1, "orders"));
        IntStream.range(0, 6).forEach(_ -> commit(append(1)));

        assertThat(metadata(1).previousFiles()).hasSize(2);
        assertThat(server.files(metadata(1).location()))
                .hasSize(3)
                .contains(metadata(1).metadataFileLocation());
    }

    @Test
    void tablesArePinnedWhereTheyLastAgreedWithOneThatIsBehind() {
        commit(create(1, "orders"), create(2, "items"), create(3, "users"));
        commit(append(1), append(2), append(3));
        commitWithBehind(Set.of(2), append(1), append(3));
        commitWithBehind(Set.of(2, 3), append(1), create(4, "later"));
        commitWithBehind(Set.of(2, 3), append(4));

        assertThat(load().tables().get(2).behindSince()).isEqualTo(2);
        assertThat(pin("orders", "items", "users", "later", "absent"))
                .isEqualTo(Map.of("orders", 1L, "items", 1L, "users", 1L, "later", 1L));
        assertThat(pin("orders", "users")).isEqualTo(Map.of("orders", 2L, "users", 2L));
        assertThat(pin("orders")).isEqualTo(Map.of("orders", 3L));

        commit(append(2));
        assertThat(pin("orders", "items", "users")).isEqualTo(Map.of("orders", 3L, "items", 2L, "users", 2L));
    }

    @Test
    void tablesWhoseReloadsOverlapAreNotPinnedInTheMiddleOfOne() {
        commit(create(1, "orders"), create(2, "items"), create(3, "users"));
        commitWithBehind(Set.of(1), append(2), append(3));
        commitWithBehind(Set.of(1, 2), append(3));
        commitWithBehind(Set.of(2), append(1));

        assertRefused(ErrorCode.UNAVAILABLE, () -> pin("orders", "items"));
        assertThat(pin("users", "items")).isEqualTo(Map.of("users", 1L, "items", 1L));
    }

    @Test
    void aPinThatCannotAgreeFailsRatherThanMislead() {
        commit(create(1, "orders"), create(2, "items"));
        commit(append(1), append(2));
        commitWithBehind(Set.of(2), append(1));
        commitWithBehind(
                Set.of(2),
                change(
                        1,
                        TableMetadata.buildFrom(metadata(1))
                                .removeSnapshots(Set.of(1L))
                                .build()));

        assertRefused(ErrorCode.UNAVAILABLE, () -> pin("orders", "items"));
    }

    @Test
    void theCommitLogStaysBoundedAndKeepsWhatAPinNeeds() {
        commit(create(1, "orders"), create(2, "items"));
        commit(append(1), append(2));
        commitWithBehind(Set.of(2), append(1));
        var sameFile = List.of(rename(1, "orders"));
        LongStream.rangeClosed(4, 700).forEach(number -> send(number, position(), sameFile, Set.of(), Set.of(2)));

        assertThat(rowsIn("commit_log")).isEqualTo(500);
        assertThat(rowsIn("commit_log_snapshots")).isEqualTo(503);
        assertThat(pin("orders", "items")).isEqualTo(Map.of("orders", 1L, "items", 1L));
    }

    @Test
    void aThousandTablesChangeInOneCommit() {
        var created = commit(IntStream.range(0, 1_000)
                .mapToObj(table -> create(table, "t" + table))
                .toArray(TableCommit[]::new));
        commit(created.tables().entrySet().stream()
                .map(table -> new TableCommit(
                        table.getKey(),
                        name("t" + table.getKey()),
                        table.getValue().metadataFileLocation(),
                        withSnapshot(table.getValue())))
                .toArray(TableCommit[]::new));

        assertThat(load().tables().values())
                .hasSize(1_000)
                .allMatch(table -> table.metadata().snapshots().size() == 1);
    }

    private TableName name(String table) {
        return new TableName(namespace, table);
    }

    private StreamRecord load() {
        return bus.call(CatalogEndpoints.LOAD_STREAM, stream);
    }

    private TableMetadata metadata(int table) {
        return load().tables().get(table).metadata();
    }

    private TableCommit create(int table, String name) {
        return new TableCommit(
                table,
                name(name),
                null,
                TableMetadata.newTableMetadata(
                        SCHEMA,
                        PartitionSpec.unpartitioned(),
                        server.services.warehouse().newTableLocation(name(name)),
                        Map.of(
                                "write.metadata.delete-after-commit.enabled",
                                "true",
                                "write.metadata.previous-versions-max",
                                "2")));
    }

    private TableCommit rename(int table, String name) {
        return new TableCommit(table, name(name), metadata(table).metadataFileLocation(), metadata(table));
    }

    private TableCommit append(int table) {
        return change(table, withSnapshot(metadata(table)));
    }

    private TableCommit change(int table, TableMetadata changed) {
        return new TableCommit(
                table, load().tables().get(table).name(), metadata(table).metadataFileLocation(), changed);
    }

    /** A table's snapshots get the ids 1, 2, 3 and so on. */
    private static TableMetadata withSnapshot(TableMetadata base) {
        var snapshot = SnapshotParser.fromJson("""
                {"snapshot-id": %d, "sequence-number": %<d, "timestamp-ms": %d, "manifest-list": "unread"}""".formatted(base.nextSequenceNumber(), System.currentTimeMillis()));
        return TableMetadata.buildFrom(base).setBranchSnapshot(snapshot, "main").build();
    }

    private static String firstSnapshotIn(String folder) {
        return """
                {'requirements': [], 'updates': [{'action': 'add-snapshot', 'snapshot':
                  {'snapshot-id': 1, 'sequence-number': 1, 'timestamp-ms': %d, 'manifest-list': '%s/metadata/snap.avro'}}]}""".formatted(System.currentTimeMillis(), folder);
    }

    private Committed commit(TableCommit... changed) {
        return commitWithBehind(Set.of(), changed);
    }

    private Committed commitWithBehind(Set<Integer> behind, TableCommit... changed) {
        return send(load().number() + 1, position(), List.of(changed), Set.of(), behind);
    }

    private Committed send(
            long number, Checkpoint checkpoint, List<TableCommit> changed, Set<Integer> removed, Set<Integer> behind) {
        return bus.call(
                CatalogEndpoints.COMMIT, new StreamCommit(stream, fence, number, checkpoint, changed, removed, behind));
    }

    private static Checkpoint position() {
        return new Checkpoint("somewhere", Map.of(), Set.of());
    }

    private Map<String, Long> pin(String... tables) {
        return bus.call(CatalogEndpoints.PIN, Stream.of(tables).map(this::name).collect(toSet())).entrySet().stream()
                .collect(toMap(
                        pinned -> pinned.getKey().table(),
                        pinned -> pinned.getValue().snapshotId()));
    }

    private long rowsIn(String table) {
        return server.services
                .database()
                .query("SELECT 1 FROM " + table + " WHERE stream = $1", stream)
                .size();
    }

    private static void assertRefused(ErrorCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        TarnException.class,
                        refusal -> assertThat(refusal.code()).isEqualTo(code));
    }
}
