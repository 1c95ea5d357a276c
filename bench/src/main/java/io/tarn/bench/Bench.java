package io.tarn.bench;

import static java.util.Objects.requireNonNull;

import io.tarn.e2e.rig.Mysql;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code bench/run}. */
@Command(name = "bench/run", description = "Runs Tarn and its peers side by side, and checks every result.")
public final class Bench implements Callable<Integer> {
    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it.
    CommandSpec command;

    @Mixin
    ReplicationRun replication = new ReplicationRun();

    @Option(names = "--runs", description = "How many runs each median is taken from. Default: 3.")
    int runs = 3;

    @Option(names = "--scale", description = "Multiplies the rows and changes, such as 0.01 or 10. Default: 1.")
    BigDecimal scale = BigDecimal.ONE;

    @Option(names = "--layers", description = "Measures silver and gold layers instead of replication.")
    boolean layers;

    @Option(
            names = "--loads",
            arity = "0..*",
            paramLabel = "SOURCE",
            description = "Measures loads against ClickHouse alone. Default: all of ${COMPLETION-CANDIDATES}.")
    List<LoadRun.Source> loads = List.of();

    @Option(
            names = "--steady",
            arity = "0..1",
            fallbackValue = "20",
            paramLabel = "MINUTES",
            description =
                    "Measures delay and queries under 5,000 changes a second, for 20 minutes or as many as given.")
    double steadyMinutes;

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
    int commits;

    @Option(names = "--calls", description = "Times the demo's first sync, and API calls and commands on it.")
    boolean calls;

    @Option(names = "--catalog", description = "Measures the REST catalog instead of replication.")
    boolean catalog;

    @Option(names = "--minio", description = "With --catalog, puts the warehouse on MinIO.")
    boolean minio;

    @Option(
            names = "--spread",
            arity = "0..1",
            fallbackValue = "50",
            paramLabel = "JOBS",
            description = "Shows how 50 jobs, or as many as given, spread over three writers.")
    int spread;

    @Option(names = "--help", usageHelp = true, description = "Shows this help.")
    boolean help;

    /** What an option has measured instead of replication. */
    private interface Mode {
        void run() throws IOException, SQLException;
    }

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException, SQLException {
        Map<String, Mode> modes = Map.of(
                "--layers", this::runLayers,
                "--loads", this::runLoads,
                "--steady", this::runSteady,
                "--commits", this::runCommits,
                "--spread", this::runSpread,
                "--calls", () -> System.out.println(new CallTimes().measure(runs)),
                "--catalog", () -> System.out.println(new CatalogRun(runs, scale.doubleValue()).measure(minio)));
        var chosen = modes.keySet().stream()
                .filter(command.commandLine().getParseResult()::hasMatchedOption)
                .sorted()
                .toList();
        if (chosen.size() > 1) {
            throw new ParameterException(command.commandLine(), "Give only one of " + String.join(", ", chosen) + ".");
        }
        if (chosen.isEmpty()) {
            replication.measure(runs, scale);
        } else {
            requireNonNull(modes.get(chosen.getFirst())).run();
        }
        return 0;
    }

    private void runLoads() throws IOException {
        try (LoadRun run = new LoadRun(scale.doubleValue(), runs)) {
            System.out.println(run.measure(loads));
        }
    }

    private void runSteady() throws IOException, SQLException {
        try (Mysql mysql = Source.copyToChange(Workload.ORDERS.data, scale);
                SteadyRun run = new SteadyRun(mysql)) {
            run.measure(Duration.ofSeconds(Math.round(steadyMinutes * 60)), Duration.ofSeconds(idleSeconds));
        }
    }

    private void runCommits() throws IOException, SQLException {
        try (CommitRun run = new CommitRun()) {
            System.out.println(run.measure(commits));
        }
    }

    private void runSpread() {
        try (SpreadRun run = new SpreadRun()) {
            System.out.println(run.measure(spread));
        }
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
}
