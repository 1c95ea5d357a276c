package io.tarn.e2e;

import static io.tarn.e2e.Jobs.assertEqualWithoutReloads;
import static io.tarn.e2e.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Rig;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Foreign key actions, which MySQL before 9.6 leaves out of its binlog. */
class CascadeTest {
    private static final String FAMILY = """
            CREATE TABLE a (id INT PRIMARY KEY);
            CREATE TABLE b (a INT, n INT, secret VARCHAR(9), PRIMARY KEY (a, n), FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE c (id INT PRIMARY KEY, a INT, n INT, FOREIGN KEY (a, n) REFERENCES b (a, n) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE loose (c INT, note VARCHAR(9), FOREIGN KEY (c) REFERENCES c (id) ON DELETE SET NULL);
            INSERT INTO a SELECT n FROM %1$s;
            INSERT INTO b SELECT n DIV 2, n MOD 2, 'x' FROM %1$s;
            INSERT INTO c SELECT n, n DIV 4, n MOD 2 FROM %1$s;
            INSERT INTO loose SELECT n DIV 2, 'twin' FROM %1$s""".formatted(numbers(200));

    @Test
    void actionsReachGrandchildrenThroughKeysThatTheyChange() {
        var source = Rig.mysql().newDatabase(FAMILY);
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute("""
                    UPDATE a SET id = id + 1 WHERE id > 20 ORDER BY id DESC;
                    BEGIN; INSERT INTO c VALUES (900, 3, 0); DELETE FROM a WHERE id < 5; INSERT INTO a VALUES (3); COMMIT;
                    UPDATE b SET n = n + 2 WHERE a = 7""");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void actionsPassThroughTablesThatAreNotCopied() {
        var source = Rig.mysql().newDatabase(FAMILY);
        try (var job = Rig.tarn().replicate(source, Map.of("include", List.of("loose")))) {
            job.sync();
            source.execute(
                    "UPDATE a SET id = 500 WHERE id = 2; ALTER TABLE b ADD extra INT FIRST; ALTER TABLE a CHANGE id k INT; RENAME TABLE a TO top; DELETE FROM top WHERE k IN (1, 500)");
            assertEqualWithoutReloads(job, "loose");
            assertThat(job.status().tables()).containsOnlyKeys("loose");
        }
    }

    @Test
    void textKeysMatchUnderTheirCollation() {
        var source = Rig.mysql().newDatabase("""
                CREATE TABLE people (name VARCHAR(20) COLLATE utf8mb4_unicode_ci PRIMARY KEY);
                CREATE TABLE pets (id INT PRIMARY KEY, owner VARCHAR(20) COLLATE utf8mb4_unicode_ci,
                  FOREIGN KEY (owner) REFERENCES people (name) ON DELETE CASCADE ON UPDATE CASCADE);
                INSERT INTO people VALUES ('René'), ('Re ne'), ('Strauß'), ('Kim');
                INSERT INTO pets VALUES (1, 'RENE'), (2, 'rené  '), (3, 'Re ne'), (4, 'strauss'), (5, 'KIM'), (6, NULL)""");
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute(
                    "DELETE FROM people WHERE name = 'rene'; UPDATE people SET name = 'Bach' WHERE name = 'Strauß'; UPDATE people SET name = 'kim' WHERE name = 'Kim'");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void tablesMadeDuringAPauseFollowActionsFromTheStart() {
        var source = Rig.mysql()
                .newDatabase("CREATE TABLE top (k ENUM('x', 'y') PRIMARY KEY); INSERT INTO top VALUES ('x'), ('y')");
        try (var job = Rig.tarn().replicate(source);
                var leafOnly = Rig.tarn().replicate(source, Map.of("include", List.of("le*")))) {
            List.of(job, leafOnly).forEach(each -> {
                each.sync();
                each.pause();
            });
            source.execute("""
                    CREATE TABLE IF NOT EXISTS mid (id INT PRIMARY KEY, k ENUM('x', 'y'), FOREIGN KEY (k) REFERENCES top (k) ON DELETE CASCADE);
                    CREATE TABLE leaf (id INT PRIMARY KEY, mid INT, FOREIGN KEY (mid) REFERENCES mid (id) ON DELETE CASCADE);
                    INSERT INTO mid VALUES (1, 'x'), (2, 'y'); INSERT INTO leaf VALUES (1, 1), (2, 2); DELETE FROM top WHERE k = 'x'""");
            for (var each : List.of(job, leafOnly)) {
                each.resume();
                assertEqualWithoutReloads(each, "leaf");
            }
        }
    }

    @Test
    void aTreeLosesItsBranches() {
        var source = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE tree (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES tree (id) ON DELETE CASCADE)",
                        "INSERT INTO tree SELECT n + 1, NULLIF((n + 1) DIV 2, 0) FROM %s ORDER BY n"
                                .formatted(numbers(100)));
        try (var job = Rig.tarn().replicate(source)) {
            job.sync();
            source.execute("DELETE FROM tree WHERE id IN (3, 9)");
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aHashedReferenceIsStillFound() {
        var source = Rig.mysql().newDatabase(FAMILY);
        try (var job =
                Rig.tarn().replicate(source, Map.of("tables", Map.of("loose", Map.of("hash_columns", List.of("c")))))) {
            job.sync();
            source.execute("DELETE FROM a WHERE id < 3");
            assertEqualWithoutReloads(job, "a", "b", "c");
            assertThat(Jobs.query(
                            job,
                            "loose",
                            "SELECT coalesce(c, '') AS hash, count() FROM %s GROUP BY hash ORDER BY hash"))
                    .isEqualTo(
                            source.query(
                                    "SELECT COALESCE(SHA2(c, 256), '') AS hash, COUNT(*) FROM loose GROUP BY hash ORDER BY hash"));
        }
    }

    @Test
    void aChildThatIsLoadedAgainDuringActionsEndsExact() {
        var source = Rig.mysql().newDatabase(FAMILY);
        try (var job =
                Rig.tarn().replicate(source, Map.of("snapshot_rows_per_second", 1000, "commit_interval", "200ms"))) {
            job.sync();
            try (var traffic = new Traffic(source, 1, random -> {
                int id = random.nextInt(60);
                return List.of(
                        random.nextBoolean()
                                ? "DELETE FROM a WHERE id = " + id
                                : "UPDATE IGNORE a SET id = id + 1000 WHERE id = " + id,
                        "INSERT IGNORE INTO a VALUES (%d)".formatted(id),
                        "INSERT IGNORE INTO b VALUES (%d, 0, 'y')".formatted(id),
                        "INSERT IGNORE INTO c VALUES (%d, %d, 0)".formatted(random.nextInt(400), id),
                        "DO SLEEP(0.005)");
            })) {
                for (var table : List.of("b", "c", "a")) {
                    traffic.awaitCommits(20);
                    job.tarn().api().reload(job.name(), table);
                    job.sync();
                }
            }
            job.assertLakeEqualsMysql();
        }
    }
}
