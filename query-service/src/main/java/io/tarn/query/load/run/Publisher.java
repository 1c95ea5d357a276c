package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.Nulls;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Failures;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Takes staged rows into their tables. Each step also takes its rows out of the stage, so after a kill or a lost answer
 * all of it is simply done again. A statement's id keeps ClickHouse from running it twice at once.
 */
public record Publisher(ClickHouse clickHouse) {
    private static final Map<String, String> ANY_SIZE = Map.of(
            "max_table_size_to_drop", "0", "max_partition_size_to_drop", "0", "max_partitions_per_insert_block", "0");

    /** A user's profile must not let the keys be dropped before the delete has read them. */
    private static final Map<String, String> WAITING_FOR_DELETE = Map.of("lightweight_deletes_sync", "2");

    /** A part must be one block, with the same rows each time. */
    private static final Map<String, String> AS_ONE_BLOCK = Map.of(
            "insert_deduplicate", "1",
            "deduplicate_insert_select", "force_enable",
            "deduplicate_blocks_in_dependent_materialized_views", "1",
            "distributed_foreground_insert", "1",
            "max_threads", "1",
            "max_insert_threads", "1",
            "min_insert_block_size_rows", "1000000000",
            "min_insert_block_size_bytes", "0");

    private record Part(String name, String partition, String hash) {}

    static String partsOf(TableName table) {
        return "FROM system.parts WHERE database = %s AND table = %s"
                .formatted(Quote.text(table.namespace()), Quote.text(table.table()));
    }

    public void publish(List<Handover> handovers) {
        for (Handover handover : handovers) {
            var removal = handover.removal();
            if (removal != null && Target.find(clickHouse, removal.keys()).isPresent()) {
                execute(
                        handover,
                        "DELETE FROM %s WHERE %s".formatted(Quote.name(handover.target()), removal.condition()),
                        WAITING_FOR_DELETE);
                execute(handover, "DROP TABLE " + Quote.name(removal.keys()), Map.of());
            }
            if (handover.moves()) {
                move(handover);
            } else {
                parts(handover.stage()).forEach(part -> insert(handover, part));
            }
        }
    }

    /** For a run that an earlier attempt may have begun to publish. */
    public void resume(List<Handover> handovers, Instant stagedAt) {
        long uptime = clickHouse.rows("SELECT uptime()").getFirst().get(0).asLong();
        for (Handover handover : handovers) {
            if (Target.find(clickHouse, handover.stage()).isEmpty()) {
                throw new TarnException(
                        ErrorCode.POSITION_LOST,
                        "the table %s is gone, which held the rows of a run. Bring it back, or reset the load (`tarn reset`, or POST /loads/NAME/reset) to fill its target anew."
                                .formatted(handover.stage()));
            }
            if (handover.moves()
                    && uptime <= Duration.between(stagedAt, Instant.now()).toSeconds() + 1) {
                dropPartsThatArrived(handover);
            }
        }
        publish(handovers);
    }

    /** A ClickHouse that is killed within a move has the part in both tables. */
    private void dropPartsThatArrived(Handover handover) {
        var arrived = clickHouse
                .rows("SELECT hash_of_all_files %s AND min_block_number > %d"
                        .formatted(partsOf(handover.target()), handover.lastBlock()))
                .stream()
                .map(row -> row.get(0).asText())
                .collect(Collectors.toCollection(ArrayList::new));
        for (Part part : parts(handover.stage())) {
            if (arrived.remove(part.hash())) {
                drop(handover, part);
            }
        }
    }

    private void move(Handover handover) {
        try {
            moveAsStaged(handover);
        } catch (TarnException failure) {
            if (!Failures.is(failure, "INCOMPATIBLE_COLUMNS")
                    && !failure.detail().contains("Tables have different")) {
                throw failure;
            }
            restage(handover);
            moveAsStaged(handover);
        }
    }

    private void moveAsStaged(Handover handover) {
        var moves = parts(handover.stage()).stream()
                .map(Part::partition)
                .distinct()
                .map(partition -> "MOVE PARTITION ID %s TO TABLE %s"
                        .formatted(Quote.text(partition), Quote.name(handover.target())))
                .collect(joining(", "));
        if (!moves.isEmpty()) {
            execute(handover, "ALTER TABLE %s %s".formatted(Quote.name(handover.stage()), moves), Map.of());
        }
    }

    /** The target was altered after the rows were staged. */
    private void restage(Handover handover) {
        var stage = Quote.name(handover.stage());
        var fresh = new TableName(handover.stage().namespace(), handover.stage().table() + "_" + System.nanoTime());
        execute(
                handover,
                "CREATE TABLE %s AS %s SETTINGS %s"
                        .formatted(Quote.name(fresh), Quote.name(handover.target()), Scratch.UNMERGED),
                Map.of());
        var staged = Target.get(clickHouse, handover.stage()).columns();
        var altered = Target.get(clickHouse, fresh);
        var lost = staged.stream()
                .map(Column::name)
                .filter(name -> altered.column(name).isEmpty())
                .toList();
        if (!lost.isEmpty()) {
            execute(handover, "DROP TABLE " + Quote.name(fresh), Map.of());
            throw new TarnException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "the columns %.500s of %s were renamed or dropped while a run was on its way there. Rename them back or add them again, sync the load, and pause it before you alter the table."
                            .formatted(lost, handover.target()));
        }
        var mapping = Mapping.byName(staged, altered, Nulls.KEEP);
        execute(
                handover,
                Stages.insert(fresh, mapping.columns(), mapping.select("SELECT * FROM " + stage)),
                Map.of("max_threads", "1"));
        execute(handover, "EXCHANGE TABLES %s AND %s".formatted(stage, Quote.name(fresh)), Map.of());
        execute(handover, "DROP TABLE " + Quote.name(fresh), Map.of());
    }

    private void insert(Handover handover, Part part) {
        var options = new HashMap<>(AS_ONE_BLOCK);
        options.put("insert_deduplication_token", handover.stage().table() + "/" + part.name());
        var rows = "SELECT * FROM %s WHERE _part = %s".formatted(Quote.name(handover.stage()), Quote.text(part.name()));
        execute(
                handover,
                Stages.insert(
                        handover.target(),
                        Target.get(clickHouse, handover.stage()).columns(),
                        rows),
                options);
        drop(handover, part);
    }

    private void drop(Handover handover, Part part) {
        execute(
                handover,
                "ALTER TABLE %s DROP PART %s".formatted(Quote.name(handover.stage()), Quote.text(part.name())),
                Map.of());
    }

    private List<Part> parts(TableName stage) {
        return clickHouse
                .rows(
                        "SELECT name, partition_id, hash_of_all_files %s AND active AND rows > 0 ORDER BY min_block_number"
                                .formatted(partsOf(stage)))
                .stream()
                .map(row -> new Part(
                        row.get(0).asText(), row.get(1).asText(), row.get(2).asText()))
                .toList();
    }

    private void execute(Handover handover, String statement, Map<String, String> options) {
        var all = new HashMap<>(ANY_SIZE);
        all.putAll(options);
        all.put("query_id", handover.stage().table());
        clickHouse.execute(statement, all);
    }
}
