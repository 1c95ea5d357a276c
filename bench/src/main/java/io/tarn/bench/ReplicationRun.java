package io.tarn.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures snapshots and changes, by Tarn and by its peers. */
final class ReplicationRun {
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

    @Option(names = "--tls", description = "Has Tarn reach MySQL over TLS. The peers never do.")
    boolean tls;

    @Option(
            names = "--mirror",
            description =
                    "Replicates into ClickHouse, and adds ClickHouse's own INSERT ... SELECT FROM mysql() as a peer.")
    boolean mirror;

    @Option(names = "--cluster", description = "Also runs Tarn as five processes, one for each service.")
    boolean cluster;

    private final List<Measurement> measurements = new ArrayList<>();

    void measure(int runs, BigDecimal scale) throws IOException {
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
            try (TarnRun idle = new TarnRun(workload, source, tables, tls, mirror, false)) {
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
