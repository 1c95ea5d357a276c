package io.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.client.TextTable;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Makes many small commits to one table, each through {@code sync}, and compares the hundredth with the last. */
final class CommitRun implements AutoCloseable {
    private static final int EARLY = 100;

    /** Figures are taken over this many commits, which span several rounds of compaction and expiry. */
    private static final int WINDOW = 40;

    /** On a table of its own, so that the early commits do not pay for a cold JVM. */
    private static final int WARM_UP_COMMITS = 1_000;

    private static final int ROWS = 10_000;

    private final TarnProcess tarn =
            new TarnProcess(Rig.newFolder("bench")).throughScript().start();
    private final Random random = new Random(1);

    private record Sample(double millis, long snapshots, long metadataBytes, long folderBytes) {}

    String measure(int commits) throws IOException, SQLException {
        assertThat(commits).as("commits").isGreaterThanOrEqualTo(2 * EARLY);
        run(WARM_UP_COMMITS);
        List<Sample> samples = run(commits);
        List<Sample> early = samples.subList(0, WINDOW);
        List<Sample> late = samples.subList(WINDOW, samples.size());
        return TextTable.of(
                List.of("MEDIAN OF " + WINDOW, "AT " + EARLY, "AT " + commits, "RATIO"),
                List.of(
                        row("commit, ms", Sample::millis, early, late),
                        row("snapshots", Sample::snapshots, early, late),
                        row("metadata file, KiB", sample -> sample.metadataBytes() / 1024.0, early, late),
                        row(
                                "its folder, with what waits for deletion, KiB",
                                sample -> sample.folderBytes() / 1024.0,
                                early,
                                late)));
    }

    private List<Sample> run(int commits) throws IOException, SQLException {
        var source = Rig.mysql().newDatabase("""
                CREATE TABLE t (id INT PRIMARY KEY, version INT NOT NULL, note VARCHAR(40));
                SET cte_max_recursion_depth = %1$d;
                INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < %1$d)
                SELECT n, 0, CONCAT('note ', n) FROM s""".formatted(ROWS));
        List<Sample> samples = new ArrayList<>();
        try (Job job = tarn.replicate(source, Map.of("commit_interval", "1h"));
                Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            job.sync();
            for (int commit = 1; commit <= commits; commit++) {
                statement.execute("REPLACE INTO t VALUES (%d, %d, 'changed'), (%d, 0, 'new')"
                        .formatted(1 + random.nextInt(ROWS), commit, ROWS + commit));
                long start = System.nanoTime();
                job.sync();
                double millis = (System.nanoTime() - start) / 1e6;
                if (commit > commits - WINDOW || (commit > EARLY - WINDOW / 2 && commit <= EARLY + WINDOW / 2)) {
                    samples.add(sample(job, millis));
                }
            }
            job.assertLakeEqualsMysql();
        }
        return samples;
    }

    private static Sample sample(Job job, double millis) throws IOException {
        var table = job.describe("t");
        List<File> files;
        try (Stream<Path> folder = Files.list(Path.of(URI.create(table.location() + "/metadata")))) {
            files = folder.map(Path::toFile).toList();
        }
        File newest = files.stream()
                .filter(file -> file.getName().endsWith(".metadata.json"))
                .max(Comparator.comparingLong(File::lastModified))
                .orElseThrow();
        return new Sample(
                millis,
                table.health().snapshots(),
                newest.length(),
                files.stream().mapToLong(File::length).sum());
    }

    private static List<String> row(
            String name, ToDoubleFunction<Sample> figure, List<Sample> early, List<Sample> late) {
        double before = Report.median(early, figure);
        double after = Report.median(late, figure);
        return List.of(
                name,
                String.format(Locale.ROOT, "%.1f", before),
                String.format(Locale.ROOT, "%.1f", after),
                String.format(Locale.ROOT, "%.2fx", after / before));
    }

    @Override
    public void close() {
        tarn.close();
    }
}
