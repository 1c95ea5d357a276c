package io.tarn.e2e.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Random schemas, values, DML and DDL, with pauses and kills: the lake always ends equal to MySQL. */
class RandomHistoryTest {
    private static final int STEPS_PER_ROUND = 25;
    /** Only these get DDL that may rewrite rows. */
    private static final List<String> WILD = List.of("wild1", "wild2", "wild3");

    private static final List<String> CALM = List.of("calm1", "calm2", "calm3");

    private final Dice dice = new Dice();
    private final RandomDdl ddl = new RandomDdl(dice);
    private final RandomValues values = new RandomValues(dice);
    private final SourceDatabase source = Rig.mysql().newDatabase();

    @Test
    void theLakeFollowsAnyHistoryAndCommonDdlNeedsNoReload() throws Exception {
        try (var session = new Session(source);
                var tarn = Rig.newTarn().start()) {
            for (var table : Stream.concat(CALM.stream(), WILD.stream()).toList()) {
                create(session, table);
            }
            var job = tarn.replicate(source, Map.of("commit_interval", "1s"));
            job.sync();
            for (int round = 0; round < Dice.rounds(6); round++) {
                if (round % 3 == 1) {
                    job.pause();
                }
                act(session);
                if (round % 3 == 1) {
                    CALM.forEach(table -> job.maintain(table, dice.oneIn(2) ? "compact" : "purge"));
                    job.resume();
                } else if (round % 3 == 0) {
                    CALM.forEach(table -> job.maintain(table, dice.oneIn(2) ? "compact" : "purge"));
                } else if (round % 6 == 2) {
                    tarn.kill();
                    act(session);
                    tarn.start();
                }
                var tables = ExactComparison.assertLakeEqualsMysql(job).tables();
                assertThat(CALM)
                        .allSatisfy(table -> assertThat(tables.get(table).reloads())
                                .as("reloads of %s, seed %d", table, Dice.SEED)
                                .isZero());
            }
        }
    }

    private void act(Session session) throws SQLException {
        for (int step = 0; step < STEPS_PER_ROUND; step++) {
            boolean wild = dice.oneIn(2);
            var table = SourceTable.of(source, dice.pick(wild ? WILD : CALM));
            changeRows(session, table, wild);
            session.run(wild && dice.oneIn(2) ? "SET sql_mode = ''" : Session.STRICT);
            if (wild && dice.oneIn(6)) {
                replace(session, table.name());
            } else {
                session.attempt(wild && !dice.oneIn(3) ? ddl.anything(table) : ddl.inPlace(table));
            }
        }
    }

    private void changeRows(Session session, SourceTable table, boolean wild) throws SQLException {
        session.run(RandomValues.LAX);
        var fitting = wild ? values : values.withRealDates();
        var column = dice.pick(table.written());
        var some = " ORDER BY RAND(" + dice.between(1, 1000) + ") LIMIT " + dice.between(1, 3);
        session.attempt(table.insert(dice.between(1, 6), fitting));
        session.attempt(
                "UPDATE IGNORE " + table.name() + " SET " + column.quoted() + " = " + fitting.of(column.type()) + some);
        session.attempt(dice.oneIn(20) ? "TRUNCATE " + table.name() : "DELETE FROM " + table.name() + some);
    }

    private void replace(Session session, String table) throws SQLException {
        var other = dice.pick(WILD.stream().filter(name -> !name.equals(table)).toList());
        switch (dice.between(0, 3)) {
            case 0 -> session.run("RENAME TABLE %1$s TO spare, %2$s TO %1$s, spare TO %2$s".formatted(table, other));
            case 1 -> session.run("DROP TABLE " + table, RandomValues.LAX, "CREATE TABLE " + table + " LIKE " + other);
            case 2 -> {
                if (session.attempt("CREATE TABLE spare AS SELECT * FROM " + other)) {
                    session.run("DROP TABLE " + table, "ALTER TABLE spare RENAME " + table);
                }
            }
            default -> {
                session.run("DROP TABLE " + table);
                create(session, table);
            }
        }
    }

    private void create(Session session, String table) throws SQLException {
        session.run(Session.STRICT);
        // MariaDB adds a hidden column when a unique column outgrows its index, which does cost a reload.
        var unwanted = Mysql.isMariadb() && CALM.contains(table) ? " UNIQUE KEY(?! by_id)" : "^";
        assertThat(Stream.generate(() -> ddl.create(table).replaceAll(unwanted, ""))
                        .limit(100)
                        .anyMatch(session::attempt))
                .isTrue();
        changeRows(session, SourceTable.of(source, table), WILD.contains(table));
    }
}
