package io.tarn.writer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.stream.Change;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;

class MaintenanceTest extends OneTable {
    @Test
    void manySmallCommitsLeaveFewFilesAndExactlyThoseThatAreNeeded() {
        createWith(rows(0, 100, "0"));
        for (int round = 1; round < 100; round++) {
            send(Operation.UPSERT, rows(round, round + 2, "1"));
            commit();
            lake.awaitMaintenance();
            assertThat(summary("total-data-files")).isLessThan(10);
            assertThat(lake.table(1).currentSnapshot().allManifests(lake.warehouse.io()))
                    .hasSizeLessThan(20);
        }
        settleAfter(Duration.ofDays(8));

        assertHolds(rows(0, 1, "0"), rows(1, 101, "1"));
        var snapshot = lake.table(1).currentSnapshot();
        assertThat(lake.table(1).snapshots()).containsExactly(snapshot);
        assertThat(snapshot.operation()).isEqualTo("replace");
        assertThat(parquetFiles()).hasSize(1);
        assertThat(lake.filesIn("index")).hasSize(1);
        assertThat(lake.filesIn("lake").stream().filter(file -> file.toString().endsWith(".avro")))
                .hasSize(1 + snapshot.allManifests(lake.warehouse.io()).size());
        assertThat(lake.storage.metrics().indexBuilds().count()).isZero();
    }

    @Test
    void sessionsOfOneCommitStillCompactAndExpire() {
        createWith(rows(0, 1, "a"));
        lake.pass(Duration.ofDays(8));
        for (long id = 1; id < 20; id++) {
            reopen();
            send(Operation.INSERT, rows(id, id + 1, "a"));
            commit();
        }

        assertHolds(rows(0, 20, "a"));
        assertThat(summary("total-data-files")).isLessThan(16);
        assertThat(lake.table(1).snapshots()).hasSize(1);
    }

    @Test
    void rowsDeletedDuringACompactionStayDeleted() {
        createWith(rows(0, 10, "a"));
        for (long first = 10; first < 50; first += 10) {
            send(Operation.INSERT, rows(first, first + 10, "a"));
            send(Operation.DELETE, rows(first - 9, first - 8, ""));
            commit();
        }
        lake.awaitMaintenance();

        send(Operation.DELETE, rows(2, 48, ""));
        commit();

        assertThat(lake.table(1).currentSnapshot().operation()).isEqualTo("replace");
        assertHolds(rows(0, 1, "a"), rows(48, 50, "a"));
        assertThat(summary("total-data-files")).isOne();
    }

    @Test
    void expiryKeepsWhatATagAHoldAndATableThatIsBehindNeed() {
        apply(new Change.Create(2, new TableName("shop", "other"), SHAPE));
        createWith(rows(0, 5, "tagged"));
        long tagged = lake.table(1).currentSnapshot().snapshotId();
        lake.catalog.asAnotherEngine(
                1, table -> table.manageSnapshots().createTag("audit", tagged).commit());
        reopen();
        long held = replaceAll("held");
        lake.holds.add(held);
        replaceAll("free");
        long agreed = replaceAll("agreed");
        apply(new Change.Freeze(2));
        replaceAll("free");
        long current = replaceAll("current");

        settleAfter(Duration.ofDays(8));

        assertThat(lake.table(1).snapshots())
                .extracting(Snapshot::snapshotId)
                .containsExactlyInAnyOrder(tagged, held, agreed, current);
        Map.of(tagged, "tagged", held, "held", agreed, "agreed")
                .forEach((snapshot, label) ->
                        assertThat(Values.read(lake.table(1), snapshot)).isEqualTo(rows(0, 5, label)));
        assertThat(parquetFiles()).hasSize(4);
    }

    @Test
    void aHoldThatComesAfterItsSnapshotHasExpiredStillKeepsTheFiles() {
        createWith(rows(0, 5, "read"));
        var asRead = lake.table(1);
        long snapshot = asRead.currentSnapshot().snapshotId();
        replaceAll("later");
        lake.pass(Duration.ofDays(8));
        commit();
        assertThat(lake.table(1).snapshot(snapshot)).isNull();

        lake.holds.add(snapshot);
        settleAfter(Duration.ofHours(1));
        assertThat(Values.read(asRead, snapshot)).isEqualTo(rows(0, 5, "read"));

        lake.holds.clear();
        settleAfter(Duration.ofHours(1));
        assertThat(parquetFiles()).hasSize(1);
    }

    @Test
    void deletesThatAnEarlierSessionLeftAreCompactedOnceTheTableIsStill() {
        createWith(rows(0, 100, "a"));
        send(Operation.DELETE, rows(0, 10, ""));
        commit();
        reopen();

        settleAfter(Duration.ofMinutes(2));

        assertHolds(rows(10, 100, "a"));
        assertThat(summary("total-delete-files")).isZero();
    }

    @Test
    void aStreamThatStopsCommittingStillHasItsTableTidied() {
        createWith(rows(0, 100, "a"));
        send(Operation.DELETE, rows(0, 10, ""));
        commit();

        lake.pass(Duration.ofDays(8));

        await().atMost(Duration.ofMinutes(2)).until(() -> summary("total-delete-files") == 0);
        send(Operation.DELETE, rows(10, 11, ""));
        commit();
        assertHolds(rows(11, 100, "a"));
    }

    @Test
    void expiryDoesNotBreakAScanUnderWay() {
        apply(new Change.Create(1, NAME, SHAPE));
        for (long first = 0; first < 40; first += 10) {
            send(Operation.INSERT, rows(first, first + 10, "a"));
            commit();
        }
        var scanned = new AtomicInteger();

        stream.scan(1, batch -> {
            scanned.addAndGet(batch.size());
            apply(new Change.Truncate(1));
            settleAfter(Duration.ofDays(8));
        });

        assertThat(scanned).hasValue(40);
    }

    @Test
    void onlyOldFilesThatNothingNamesAreOrphans() throws IOException {
        createWith(rows(0, 5, "a"));
        var load = UUID.randomUUID();
        stream.stage(load, 1, NAME, SHAPE);
        var chunk = stream.chunk(load, 0);
        chunk.write(Values.batch(FIELDS, rows(0, 5, "staged")));
        chunk.end("");
        var data = parquetFiles().getFirst().getParent();
        var orphan = Files.createFile(data.resolve("orphan.parquet"));

        var elsewhere = Files.createFile(lake.folder.resolve("lake/shop/elsewhere.parquet"));

        for (Path file : lake.filesIn("lake")) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(4))));
        }
        var young = Files.createFile(data.resolve("young.parquet"));

        lake.pass(Duration.ofHours(1));
        commit(load);
        lake.awaitMaintenance();

        assertThat(parquetFiles()).hasSize(4).contains(young, elsewhere).doesNotContain(orphan);
        assertHolds(rows(0, 5, "a"));
    }

    @Test
    void expiryDeletesNothingThatAnotherEngineReachedByLeavingTheFolder() throws IOException {
        createWith(rows(0, 5, "a"));
        var others = Files.createFile(lake.folder.resolve("lake/shop/others.parquet"));
        var file = DataFiles.builder(lake.table(1).spec())
                .withPath(lake.table(1).location() + "/../others.parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build();
        lake.catalog.asAnotherEngine(
                1, table -> table.newAppend().appendFile(file).commit());
        lake.catalog.asAnotherEngine(
                1, table -> table.newDelete().deleteFile(file).commit());
        reopen();
        replaceAll("b");

        settleAfter(Duration.ofDays(8));

        assertThat(lake.table(1).snapshots()).hasSize(1);
        assertThat(others).exists();
    }

    @Test
    void manifestsNameADroppedColumnForAsLongAsFilesMayHaveIt() throws IOException {
        createWith(rows(0, 5, "a"));
        apply(new Change.Alter(1, shape(FIELDS.subList(0, 1), ""), Map.of("id", "id")));
        send(Operation.INSERT, FIELDS.subList(0, 1), List.of(Values.row(5L)));
        commit();

        var table = lake.table(1);
        assertThat(table.schemas().get(table.currentSnapshot().schemaId()).columns())
                .hasSize(1);
        var manifest = table.currentSnapshot().dataManifests(table.io()).getFirst();
        assertThat(Files.readString(Path.of(URI.create(manifest.path())), ISO_8859_1))
                .contains("_tarn_dropped_2");
    }

    private long replaceAll(String label) {
        send(Operation.UPSERT, rows(0, 5, label));
        commit();
        return lake.table(1).currentSnapshot().snapshotId();
    }

    private void settleAfter(Duration time) {
        for (int round = 0; round < 4; round++) {
            lake.pass(time);
            commit();
            lake.awaitMaintenance();
        }
    }
}
