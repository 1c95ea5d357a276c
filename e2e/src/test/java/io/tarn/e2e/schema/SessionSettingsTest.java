package io.tarn.e2e.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.job.JobStatus;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import org.junit.jupiter.api.Test;

/** What one connection can switch on for itself changes what its statements mean. */
class SessionSettingsTest {
    private final SourceDatabase source = Rig.mysql()
            .newDatabase(
                    "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT, seen DATETIME); INSERT INTO t VALUES (1, 2, 3, NULL)",
                    "CREATE TABLE audit (id INT PRIMARY KEY)");

    @Test
    void aTemporaryTableThatHidesARealOneLeavesItAlone() throws Exception {
        replicate(
                "SET binlog_format = STATEMENT; CREATE TEMPORARY TABLE t (id INT, a INT)",
                "ALTER TABLE t DROP a",
                "TRUNCATE t");
    }

    @Test
    void aFunctionCallLoggedAsSqlReachesTheTablesItWrote() throws Exception {
        source.execute(
                "CREATE FUNCTION note(n INT) RETURNS INT DETERMINISTIC BEGIN INSERT INTO audit VALUES (n); RETURN n; END");
        replicate("SET binlog_format = STATEMENT", "SELECT note(5)");
    }

    @Test
    void aLaxCopyThatZeroesAnImpossibleDateIsFollowed() throws Exception {
        source.execute(RandomValues.LAX, "UPDATE t SET seen = '2023-02-30 01:02:03'");
        replicate("SET sql_mode = ''", "ALTER TABLE t MODIFY a BIGINT");
    }

    @Test
    void aTimestampAddedUnderLegacyDefaultsFillsOldRows() throws Exception {
        replicate("SET explicit_defaults_for_timestamp = OFF", "ALTER TABLE t ADD stamp TIMESTAMP");
    }

    @Test
    void quotingAndCommentsNeedNoReload() throws Exception {
        var status = replicate(
                "SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES' /*M!100800 , binlog_alter_two_phase = ON */",
                "ALTER TABLE \"t\" RENAME COLUMN a TO b, RENAME COLUMN b TO a, COMMENT '\\' /*!999999 , DROP seen */",
                "ALTER TABLE t /*!50100 ADD r REAL, */ ADD e ENUM('x\\n')",
                "INSERT INTO t (id, a, r, e) VALUES (2, 5, 0.1, 1)");
        assertThat(status.tables().get("t").reloads()).isZero();
    }

    private JobStatus replicate(String... statements) throws Exception {
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute(statements);
            return ExactComparison.assertLakeEqualsMysql(job);
        }
    }
}
