package io.tarn.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.job.JobStatus;
import io.tarn.e2e.rig.Job;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Questions that several tests ask of a job. */
final class Jobs {

    private Jobs() {}

    static void awaitRows(Job job, int rows) {
        await().pollInterval(Duration.ofMillis(20))
                .until(() -> job.status().tables().values().stream()
                                .mapToLong(JobStatus.Table::snapshotRows)
                                .sum()
                        >= rows);
    }

    static void assertEqualWithoutReloads(Job job, String... tables) {
        assertThat(job.assertLakeEqualsMysql(tables).tables())
                .allSatisfy((name, table) -> assertThat(table.reloads())
                        .as("reloads of %s; events: %s", name, events(job))
                        .isZero());
    }

    static List<String> events(Job job) {
        return job.tarn()
                .api()
                .call("GET", "/jobs/" + job.name() + "/events", null)
                .findValuesAsText("message");
    }

    /** The query's {@code %s} stands for the lake table. */
    static List<List<String>> query(Job job, String table, String sql) {
        return job.tarn().api().sql(sql.formatted(job.lakeTable(table))).text();
    }

    static String awaitFailure(Job job) {
        return await().until(job::status, status -> status.state() == JobStatus.State.FAILED)
                .error();
    }

    /** A derived table whose column {@code n} counts from 0. */
    static String numbers(int count) {
        var digit =
                "(SELECT 0 AS n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)";
        int digits = Integer.toString(count - 1).length();
        var sum = IntStream.range(0, digits)
                .mapToObj(place -> "d%d.n * %d".formatted(place, Math.powExact(10, place)))
                .collect(joining(" + "));
        var tables = IntStream.range(0, digits)
                .mapToObj(place -> digit + " d" + place)
                .collect(joining(", "));
        return "(SELECT %s AS n FROM %s HAVING n < %d) AS numbers".formatted(sum, tables, count);
    }
}
