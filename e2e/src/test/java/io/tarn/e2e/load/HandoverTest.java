package io.tarn.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.load.LoadStatus.State;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.stream.TableName;
import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.OutsideClickHouse;
import io.tarn.e2e.rig.Rig;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.load.run.Handover;
import io.tarn.query.load.run.Publisher;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens between the stage and the target, and what ClickHouse's own deduplication would give instead. */
class HandoverTest {
    private static final String WINDOW = " SETTINGS non_replicated_deduplication_window = 100";
    private static final String TWICE = "{\"id\": 1}\n{\"id\": 1}\n{\"id\": 2}";

    @Test
    void clickHouseHonoursATokenOnlyInTablesWithAWindow() {
        try (var sales = new Sales(
                "CREATE TABLE @.plain (id Int8) ORDER BY id",
                "CREATE TABLE @.windowed (id Int8) ORDER BY id" + WINDOW)) {
            for (String table : List.of("plain", "plain", "windowed", "windowed")) {
                sales.execute("INSERT INTO @.%s SETTINGS insert_deduplication_token = 'x', async_insert = 0 VALUES (1)"
                        .formatted(table));
            }

            assertThat(sales.rows("SELECT (SELECT count() FROM @.plain), (SELECT count() FROM @.windowed)"))
                    .containsExactly("2|1");
        }
    }

    @Test
    void lostAnswerToAMoveRepeatsNoRowInTheTableOrItsViews() throws IOException {
        try (var sales = new Sales(
                "CREATE TABLE @.t (id Int8, day Date DEFAULT '2026-01-31') PARTITION BY id ORDER BY id",
                "CREATE TABLE @.passing (id Int8, day Date) ENGINE = Null",
                "CREATE MATERIALIZED VIEW @.first TO @.passing AS SELECT * FROM @.t",
                "CREATE MATERIALIZED VIEW @.sums ENGINE = AggregatingMergeTree ORDER BY month AS SELECT toStartOfMonth(day) AS month, sumState(id) AS total FROM @.passing GROUP BY month")) {
            loadLosing("MOVE PARTITION", sales, () -> {});

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("1", "1", "2");
            assertThat(sales.rows("SELECT month, sumMerge(total) FROM @.sums GROUP BY month"))
                    .containsExactly("2026-01-01|4");
        }
    }

    @Test
    void targetThatIsAlteredDuringARunStillGetsItsRows() throws IOException {
        try (var sales = new Sales("CREATE TABLE @.t (id Int8) ORDER BY id")) {
            loadLosing(
                    "hash_of_all_files",
                    sales,
                    () -> sales.execute("ALTER TABLE @.t ADD COLUMN note String DEFAULT 'new'"));

            assertThat(sales.rows("SELECT * FROM @.t ORDER BY id")).containsExactly("1|new", "1|new", "2|new");
        }
    }

    @Test
    void columnThatIsRenamedDuringARunStopsItUntilItsValuesHaveAPlace() throws IOException {
        try (var sales = new Sales("CREATE TABLE @.t (id Int8, note String DEFAULT 'x') ORDER BY ()")) {
            loadLosing("hash_of_all_files", sales, () -> {
                sales.execute("ALTER TABLE @.t RENAME COLUMN id TO number");
                Rig.tarn().api().put("connections", "outside", sales.clickHouse.connectionDefinition());

                assertThatThrownBy(sales.load::sync).hasMessageContainingAll("[id]", "Rename them back");
                sales.load.post("pause");
                sales.execute("ALTER TABLE @.t RENAME COLUMN number TO id");
                sales.load.post("resume");
            });

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("1", "1", "2");
        }
    }

    @Test
    void runWhoseStageIsLostStopsTheLoadUntilItIsReset() throws IOException {
        var table = "CREATE TABLE @.t (id Int8) ORDER BY id";
        try (var sales = new Sales(table)) {
            loadLosing("hash_of_all_files", sales, () -> {
                sales.execute("DROP DATABASE " + sales.load.name(), "CREATE DATABASE " + sales.load.name(), table);
                Rig.tarn().api().put("connections", "outside", sales.clickHouse.connectionDefinition());

                assertThatThrownBy(sales.load::sync).hasMessageContainingAll("POSITION_LOST", "reset");
                sales.load.post("reset");
            });

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("1", "1", "2");
        }
    }

    @Test
    void createdTargetThatIsLostStopsTheLoadUntilItIsReset() {
        try (var sales = new Sales()) {
            sales.bucket.put("x", "{\"id\": 1}");
            var load = sales.define("format: jsonl", "create: true", "");
            load.sync();
            sales.execute("DROP DATABASE " + load.name());
            sales.bucket.put("y", "{\"id\": 2}");

            assertThatThrownBy(load::sync).hasMessageContainingAll("POSITION_LOST", "is gone", "reset");
            load.post("reset");
            load.sync();

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("1", "2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1d", "once"})
    void loadWithNothingToDoNoticesThatItsTableIsGoneOrAnother(String interval) {
        var table = "CREATE TABLE @.t (id Int8) ORDER BY id";
        try (var sales = new Sales(table)) {
            Consumer<String> define = into -> sales.load.define(
                    sales.yaml("format: jsonl", into, "").replace("interval: 1d", "interval: " + interval));
            sales.bucket.put("x", "{\"id\": 1}");
            define.accept("");
            sales.load.sync();

            sales.execute("DROP TABLE @.t");
            assertThatThrownBy(sales.load::sync).hasMessageContainingAll("POSITION_LOST", "is gone");
            assertThat(sales.load.status().state()).isEqualTo(State.FAILED);
            sales.execute(table);
            assertThatThrownBy(sales.load::sync).hasMessageContainingAll("made again", sales.targetId());

            define.accept("continue_in: " + sales.targetId());
            assertThat(sales.load.sync().error()).isNull();
            sales.execute("DROP TABLE @.t", table);
            assertThatThrownBy(sales.load::sync).hasMessageContaining("made again");
            sales.load.post("reset");
            sales.load.sync();
            assertThat(sales.rows("SELECT id FROM @.t")).containsExactly("1");
        }
    }

    @Test
    void partThatAKilledClickHouseLeftInBothTablesIsNotMovedAgain() throws IOException {
        try (var clickHouse = new OutsideClickHouse(Rig.newFolder("clickhouse"));
                var sales =
                        new Sales(Rig.tarn(), clickHouse, "CREATE TABLE @.t (id Int8) PARTITION BY id ORDER BY id")) {
            loadLosing("hash_of_all_files", sales, () -> {
                var stage = sales.rows(
                        "SELECT name FROM system.tables WHERE database = '%s' AND name != 't' AND partition_key = 'id'"
                                .formatted(sales.load.name()));
                sales.execute("ALTER TABLE @.t ATTACH PARTITION 1 FROM @." + stage.getFirst());
                clickHouse.restart();
            });

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("1", "1", "2");
        }
    }

    /** As for a replicated table, which the embedded engine cannot write to. */
    @Test
    void partThatIsInsertedUnderATokenArrivesOnceThoughTheAnswerIsLost() throws IOException {
        try (var sales = new Sales(
                        "CREATE TABLE @.t (id Int8) PARTITION BY id ORDER BY id" + WINDOW,
                        "CREATE TABLE @.stage (id Int8) ORDER BY () SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0",
                        "INSERT INTO @.stage SELECT number FROM numbers(2)",
                        "INSERT INTO @.stage SELECT number FROM numbers(2)");
                var relay = new Relay(sales.clickHouse.settings().url().getPort())) {
            var login = sales.clickHouse.settings();
            var publisher = new Publisher(new ClickHouse(new ClickHouseSettings(
                    URI.create("http://127.0.0.1:" + relay.port()), login.user(), login.password(), false)));
            var handovers = List.of(new Handover(
                    new TableName(sales.load.name(), "stage"), new TableName(sales.load.name(), "t"), false, 0, null));
            relay.loseTheAnswerTo("INSERT INTO");

            assertThatThrownBy(() -> publisher.publish(handovers)).hasMessageContaining("CLICKHOUSE_ERROR");
            publisher.resume(handovers, Instant.now());

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("0", "0", "1", "1");
        }
    }

    /** Breaks the connection at a statement, does something before Tarn can try again, and lets it finish. */
    private static void loadLosing(String statement, Sales sales, Runnable meanwhile) throws IOException {
        var direct = sales.clickHouse.connectionDefinition();
        var relayed = new HashMap<>(direct);
        var api = Rig.tarn().api();
        try (var relay = new Relay(sales.clickHouse.settings().url().getPort())) {
            relayed.put("url", "http://127.0.0.1:" + relay.port());
            api.put("connections", "outside", relayed);
            sales.define("format: jsonl", "", "").sync();
            relay.endAtTheAnswerTo(statement);
            sales.bucket.put("x", TWICE);
            assertThatThrownBy(sales.load::sync).hasMessageContaining("CLICKHOUSE_ERROR");
        }
        meanwhile.run();
        api.put("connections", "outside", direct);
        assertThat(sales.load.sync().rows()).isEqualTo(3);
        assertThat(sales.tables()).noneMatch(name -> name.startsWith("_tarn"));
    }
}
