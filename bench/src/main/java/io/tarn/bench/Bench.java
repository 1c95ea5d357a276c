package io.tarn.bench;

import io.tarn.e2e.rig.Mysql;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code bench/run}. */
@Command(name = "bench/run", description = "Runs Tarn and its peers side by side, and checks every result.")
public final class Bench implements Callable<Integer> {
    @Parameters(paramLabel = "WORKLOAD", description = "Any of ${COMPLETION-CANDIDATES}. Default: orders and trips.")
    List<Workload> workloads = List.of(Workload.ORDERS, Workload.TRIPS);

    @Option(names = "--peers", split = ",", paramLabel = "PEER", description = "Default: ${COMPLETION-CANDIDATES}.")
    List<Peer> peers = List.of(Peer.values());

    @Option(
            names = "--rivals",
            description = "Leaves out the snapshots of Debezium and Flink CDC, which are far behind Spark's.")
    boolean rivalsOnly;

    @Option(names = "--tarn-only", description = "Runs no peers.")
    boolean tarnOnly;

    @Option(names = "--runs", description = "How many runs each median is taken from. Default: 3.")
    int runs = 3;

    @Option(names = "--scale", description = "Multiplies the rows and changes, such as 0.01 or 10. Default: 1.")
    BigDecimal scale = BigDecimal.ONE;

    @Option(names = "--tls", description = "Has Tarn reach MySQL over TLS. The peers never do.")
    boolean tls;

    @Option(
            names = "--mirror",
            description =
                    "Replicates into ClickHouse, and adds ClickHouse's own INSERT ... SELECT FROM mysql() as a peer.")
    boolean mirror;

    @Option(names = "--layers", description = "Measures silver and gold layers instead of replication.")
    boolean layers;

    @Option(
            names = "--loads",
            arity = "0..*",
            paramLabel = "SOURCE",
            description = "Measures loads against ClickHouse alone. Default: all of ${COMPLETION-CANDIDATES}.")
    @Nullable
    List<LoadRun.Source> loads;

    @Option(
            names = "--steady",
            arity = "0..1",
            fallbackValue = "20",
            paramLabel = "MINUTES",
            description =
                    "Measures delay and queries under 5,000 changes a second, for 20 minutes or as many as given.")
    @Nullable
    Double steadyMinutes;

    @Option(
            names = "--idle",
            paramLabel = "SECONDS",
            description = "How long --steady then leaves the table alone. Default: 120.")
    int idleSeconds = 120;

    @Option(
            names = "--commits",
            arity = "0..1",
            fallbackValue = "10000",
            paramLabel = "COUNT",
            description = "Compares the hundredth commit with the 10,000th, or the one given.")
    @Nullable
    Integer commits;

    @Option(names = "--calls", description = "Times the demo's first sync, and API calls and commands on it.")
    boolean calls;

    @Option(names = "--catalog", description = "Measures the REST catalog instead of replication.")
    boolean catalog;

    @Option(names = "--minio", description = "With --catalog, puts the warehouse on MinIO.")
    boolean minio;

    @Option(names = "--cluster", description = "Also runs Tarn as five processes, one for each service.")
    boolean cluster;

    @Option(
            names = "--spread",
            arity = "0..1",
            fallbackValue = "50",
            paramLabel = "JOBS",
            description = "Shows how 50 jobs, or as many as given, spread over three writers.")
    @Nullable
    Integer spread;

    @Option(names = "--help", usageHelp = true, description = "Shows this help.")
    boolean help;

    private final List<Measurement> measurements = new ArrayList<>();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, SQLException {
        if (steadyMinutes != null) {
            try (Mysql mysql = Source.copyToChange(Workload.ORDERS.data, scale);
                    SteadyRun run = new SteadyRun(mysql)) {
                run.measure(Duration.ofSeconds(Math.round(steadyMinutes * 60)), Duration.ofSeconds(idleSeconds));
            }
            return 0;
        }
        if (commits != null) {
            try (CommitRun run = new CommitRun()) {
                System.out.println(run.measure(commits));
            }
            return 0;
        }
        if (calls) {
            System.out.println(new CallTimes().measure(runs));
            return 0;
        }
        if (catalog) {
            System.out.println(new CatalogRun(runs, scale.doubleValue()).measure(minio));
            return 0;
        }
        if (spread != null) {
            try (SpreadRun run = new SpreadRun()) {
                System.out.println(run.measure(spread));
            }
            return 0;
        }
        if (loads != null) {
            try (LoadRun run = new LoadRun(scale.doubleValue(), runs)) {
                System.out.println(run.measure(loads));
            }
            return 0;
        }
        if (layers) {
            runLayers();
            return 0;
        }
        if (!tarnOnly && workloads.stream().anyMatch(workload -> workload.suitsPeers)) {
            Peer.build();
        }
        for (Workload workload : workloads) {
            try (Source source = new Source(workload.data, scale)) {
                List<String> tables = source.warmUp(workload);
                for (int run = 0; run < runs; run++) {
                    runTarn(workload, source, tables, false);
                    if (cluster && !workload.phases.contains(Workload.Phase.RESTART)) {
                        runTarn(workload, source, tables, true);
                    }
                    runClickHouse(workload, source, tables);
                    runPeers(workload, source);
                }
            }
        }
        System.out.printf(
                "%nMedians of %d, on %d cores%n%s%n",
                runs, Runtime.getRuntime().availableProcessors(), Report.of(measurements));
        return 0;
    }

    private void runLayers() throws IOException {
        try (Mysql mysql = Source.copyToChange(Workload.ORDERS.data, scale);
                LayerRun run = new LayerRun(mysql.database(Source.DATABASE))) {
            System.out.printf(
                    "Medians of %d, on %d cores%n%s%n",
                    runs, Runtime.getRuntime().availableProcessors(), run.measure(runs));
        }
        System.out.println(GoldDelay.measure());
    }

    private void runTarn(Workload workload, Source source, List<String> tables, boolean clustered) throws IOException {
        try (TarnRun tarn = new TarnRun(workload, source, tables, tls, mirror, clustered)) {
            for (Workload.Phase phase : workload.phases) {
                note(tarn.measure(phase));
            }
        }
    }

    private void runClickHouse(Workload workload, Source source, List<String> tables) throws IOException {
        if (mirror) {
            try (TarnRun idle = new TarnRun(workload, source, tables, tls, mirror)) {
                note(idle.importByClickHouse());
            }
        }
    }

    private void runPeers(Workload workload, Source source) throws IOException {
        if (tarnOnly || !workload.suitsPeers) {
            return;
        }
        for (Workload.Phase phase : workload.phases) {
            for (Peer peer : peers) {
                if (peer.can(phase) && !(rivalsOnly && phase == Workload.Phase.SNAPSHOT && peer != Peer.SPARK)) {
                    note(peer.measure(workload, phase, source));
                }
            }
        }
    }

    private void note(Measurement measurement) {
        measurements.add(measurement);
        System.out.printf(
                "%s %s, %s: %s rows in %s s, %s rows/s, %s s of CPU%n",
                measurement.cells().toArray());
    }
}
