package io.tarn.e2e;

import static io.tarn.e2e.Jobs.assertEqualWithoutReloads;
import static io.tarn.e2e.Jobs.numbers;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.SourceDatabase;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Long runs of statements that need rows of the lake, which a job looks up together. {@code -Dseed=N} gives others. */
class CascadeRunTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int KEYS = 40;
    private static final Map<String, Object> MIRROR = Map.of("destination", "clickhouse");
    private static final String FAMILY = """
            CREATE TABLE a (id INT PRIMARY KEY, name VARCHAR(9) COLLATE utf8mb4_unicode_ci UNIQUE);
            CREATE TABLE b (a INT, n INT, note INT, PRIMARY KEY (a, n), FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE c (id INT PRIMARY KEY, a INT, n INT, name VARCHAR(9) COLLATE utf8mb4_unicode_ci, note INT,
              FOREIGN KEY (a, n) REFERENCES b (a, n) ON DELETE CASCADE ON UPDATE CASCADE,
              FOREIGN KEY (name) REFERENCES a (name) ON DELETE SET NULL ON UPDATE CASCADE);
            CREATE TABLE loose (c INT, note INT, FOREIGN KEY (c) REFERENCES c (id) ON DELETE SET NULL ON UPDATE CASCADE);
            CREATE TABLE tree (id INT PRIMARY KEY, up INT, FOREIGN KEY (up) REFERENCES tree (id) ON DELETE CASCADE);
            INSERT INTO a SELECT n, CONCAT('k', n) FROM %1$s;
            INSERT INTO b SELECT n DIV 2, n MOD 2, 0 FROM %2$s;
            INSERT INTO c SELECT n, n DIV 4, n MOD 2, CONCAT('K', n MOD %3$d), 0 FROM %4$s;
            INSERT INTO loose SELECT n DIV 2, 0 FROM %4$s;
            INSERT INTO tree SELECT n + 1, NULLIF((n + 1) DIV 2, 0) FROM %2$s ORDER BY n""".formatted(numbers(KEYS), numbers(2 * KEYS), KEYS, numbers(4 * KEYS));

    @Test
    void randomActionsAmongChangesToTheChildrenEndExact() throws SQLException {
        var source = Rig.mysql().newDatabase(FAMILY);
        var random = new Random(SEED);
        try (var lake = Rig.tarn().replicate(source);
                var leafOnly = Rig.tarn().replicate(source, Map.of("include", List.of("loose")));
                var mirror = Rig.tarn().replicate(source, MIRROR)) {
            for (var image : List.of("FULL", "FULL", "MINIMAL")) {
                pause(lake, leafOnly, mirror);
                runAtRandom(source, random, image);
                Stream.of(lake, leafOnly, mirror).forEach(Job::resume);
                assertEqualWithoutReloads(lake);
                assertEqualWithoutReloads(leafOnly, "loose");
                assertEqualWithoutReloads(mirror);
            }
        }
    }

    @Test
    void aThousandStatementsShareAFewLookUps() {
        var source = Rig.mysql().newDatabase("""
                CREATE TABLE customers (id INT PRIMARY KEY);
                CREATE TABLE orders (id INT PRIMARY KEY, customer INT, FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE);
                CREATE TABLE items (id INT PRIMARY KEY, ord INT, note INT, FOREIGN KEY (ord) REFERENCES orders (id) ON DELETE CASCADE);
                INSERT INTO customers SELECT n FROM %1$s;
                INSERT INTO orders SELECT n, n FROM %1$s;
                INSERT INTO items SELECT n, n, 0 FROM %1$s""".formatted(numbers(400)));
        var statements = IntStream.range(0, 200).mapToObj(id -> """
                UPDATE customers SET id = id + 1000 WHERE id = %1$d;
                INSERT INTO orders VALUES (%1$d + 1000, %1$d + 1000);
                INSERT INTO items VALUES (%1$d + 1000, %1$d + 1000, 0);
                UPDATE items SET note = 1 WHERE id = %1$d + 200;
                DELETE FROM customers WHERE id = %1$d + 1000""".formatted(id));
        try (var job = Rig.tarn().replicate(source)) {
            pause(job);
            source.execute("SET binlog_row_image = MINIMAL; BEGIN", statements.collect(joining(";")), "COMMIT");
            double before = lookUps();
            job.resume();
            assertEqualWithoutReloads(job);
            assertThat(lookUps() - before).isBetween(1.0, 20.0);
        }
    }

    @Test
    void childrenThatDoNotFitInMemoryTogetherAreFetchedInParts() {
        var source = Rig.mysql().newDatabase("""
                CREATE TABLE parent (id INT PRIMARY KEY);
                CREATE TABLE child (id INT PRIMARY KEY, parent INT, pad MEDIUMTEXT, FOREIGN KEY (parent) REFERENCES parent (id) ON UPDATE CASCADE);
                INSERT INTO parent VALUES (0), (1), (2);
                INSERT INTO child SELECT n, IF(n < 10, 1 + n MOD 2, 0), REPEAT('x', 100000) FROM\s""" + numbers(360));
        try (var job = Rig.tarn().replicate(source)) {
            pause(job);
            source.execute("""
                    UPDATE parent SET id = 3 WHERE id = 1; UPDATE parent SET id = 1 WHERE id = 0;
                    UPDATE parent SET id = 0 WHERE id = 2; UPDATE parent SET id = 2 WHERE id = 3""");
            job.resume();
            job.sync();
            var families = "SELECT parent, COUNT(*), SUM(id), SUM(LENGTH(pad)) FROM %s GROUP BY parent ORDER BY parent";
            assertThat(Jobs.query(job, "child", families)).isEqualTo(source.query(families.formatted("child")));
            assertEqualWithoutReloads(job, "parent");
        }
    }

    @Test
    void keysThatDoNotFitInMemoryTogetherAreLookedUpInParts() {
        var children = IntStream.range(0, 12).mapToObj(table -> """
                CREATE TABLE child%d (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
                INSERT INTO child%1$d SELECT id, id FROM parent WHERE id MOD 1000 = 0""".formatted(table));
        var source = Rig.mysql()
                .newDatabase(
                        "CREATE TABLE parent (id INT PRIMARY KEY)",
                        "INSERT INTO parent SELECT n FROM " + numbers(30_000),
                        children.collect(joining(";")));
        try (var job = Rig.tarn().replicate(source)) {
            pause(job);
            source.execute("DELETE FROM parent WHERE id > 0");
            job.resume();
            assertEqualWithoutReloads(job);
        }
    }

    @Test
    void aMirrorFindsTheChildrenOfMoreKeysThanOneQueryHolds() {
        var source = Rig.mysql().newDatabase("""
                CREATE TABLE parent (id VARCHAR(700) COLLATE utf8mb4_bin PRIMARY KEY);
                CREATE TABLE child (id INT PRIMARY KEY, parent VARCHAR(700) COLLATE utf8mb4_bin, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
                INSERT INTO parent SELECT RPAD(n, 700, 'x') FROM %s;
                INSERT INTO child SELECT n, RPAD(100 * n, 700, 'x') FROM %s""".formatted(numbers(9000), numbers(90)));
        try (var job = Rig.tarn().replicate(source, MIRROR)) {
            pause(job);
            source.execute("BEGIN; INSERT INTO child VALUES (-1, NULL); DELETE FROM parent WHERE id > '1'; COMMIT");
            job.resume();
            assertEqualWithoutReloads(job);
        }
    }

    private static void pause(Job... jobs) {
        for (var job : jobs) {
            job.sync();
            job.pause();
        }
    }

    private static double lookUps() {
        return Pattern.compile("(?m)^tarn_writer_find_seconds_count\\S* (\\S+)$")
                .matcher(new RawHttp(Rig.tarn().url(), null)
                        .send("GET", "/metrics")
                        .text())
                .results()
                .mapToDouble(count -> Double.parseDouble(count.group(1)))
                .sum();
    }

    private static void runAtRandom(SourceDatabase source, Random random, String rowImage) throws SQLException {
        try (var connection = source.connect();
                var statement = connection.createStatement()) {
            statement.execute("SET binlog_row_image = " + rowImage);
            connection.setAutoCommit(false);
            for (int count = 1; count <= 1000; count++) {
                try {
                    statement.execute(statement(random, rowImage.equals("FULL")));
                } catch (SQLIntegrityConstraintViolationException _) {
                    // A key that is taken, or a parent that is not there.
                }
                if (count % 50 == 0) {
                    connection.commit();
                }
            }
        }
    }

    /** A partial image lacks the old name of a row, and so would reload the tables that refer to it. */
    private static String statement(Random random, boolean fullImages) {
        int key = random.nextInt(KEYS);
        int other = random.nextInt(KEYS);
        int child = random.nextInt(4 * KEYS);
        int n = random.nextInt(3);
        return switch (random.nextInt(30)) {
            case 0 -> fullImages ? "DELETE FROM a WHERE id = " + key : "DELETE FROM c WHERE id = " + child;
            case 1 -> fullImages ? "REPLACE INTO a VALUES (%d, 'k%d')".formatted(key, other) : "DO 0";
            case 2 -> fullImages ? "UPDATE a SET name = 'K%d' WHERE id = %d".formatted(other, key) : "DO 0";
            case 3, 4, 5 -> "UPDATE a SET id = %d WHERE id = %d".formatted(other, key);
            case 6, 7 -> "INSERT INTO a VALUES (%d, 'k%d')".formatted(key, other);
            case 8, 9, 10, 11 -> "INSERT INTO b VALUES (%d, %d, 0)".formatted(key, n);
            case 12 -> "UPDATE b SET a = %d WHERE a = %d".formatted(other, key);
            case 13 -> "UPDATE b SET note = note + 1 WHERE a BETWEEN %d AND %1$d + 3".formatted(key);
            case 14 -> "DELETE FROM b WHERE a = %d AND n = %d".formatted(key, n);
            case 15, 16, 17, 18 -> "REPLACE INTO c VALUES (%d, %d, %d, 'ķ%d', 0)".formatted(child, key, n, other);
            case 19, 20 -> "UPDATE c SET a = %d, n = %d, note = note + 1 WHERE id = %d".formatted(key, n, child);
            case 21 -> "UPDATE c SET id = %d WHERE id = %d".formatted(4 * other + n, child);
            case 22, 23 -> "INSERT INTO loose VALUES (%d, 0), (%1$d, 0)".formatted(child);
            case 24 -> "UPDATE loose SET c = %d WHERE c IS NULL LIMIT 1".formatted(child);
            case 25 -> "DELETE FROM tree WHERE id = " + (KEYS / 4 + key);
            case 26 -> "UPDATE tree SET up = %d WHERE id = %d".formatted(1 + key / 2, KEYS + other);
            default -> "INSERT INTO tree VALUES (%d, %d)".formatted(2 + child / 2, 1 + child / 4);
        };
    }
}
