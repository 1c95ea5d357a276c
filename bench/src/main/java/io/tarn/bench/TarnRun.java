package io.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.server.Ports;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.common.definition.Secret;
import io.tarn.common.job.JobStatus;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.e2e.rig.Members;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import io.tarn.query.clickhouse.ClickHouse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a workload on a fresh Tarn with default settings, through its API. */
final class TarnRun implements AutoCloseable {
    private static final String JOB = "bench";
    private static final String NAMESPACE = JOB + "_" + Source.DATABASE;
    private static final double CLOCK_TICKS_PER_SECOND = 100;

    private final Workload workload;
    private final Source source;
    private final List<String> tables;
    private final boolean tls;
    private final boolean mirror;
    private final TarnProcess tarn;

    /** Null for one JVM. */
    private final @Nullable Members cluster;

    private final Map<String, TarnProcess> processes = new LinkedHashMap<>();

    private record Cost(double seconds, double cpuSeconds) {}

    /** @param clustered whether each service gets a process of its own */
    TarnRun(Workload workload, Source source, List<String> tables, boolean tls, boolean mirror, boolean clustered) {
        tarn = (clustered ? Rig.newTarn() : new TarnProcess(Rig.newFolder("bench"))).throughScript();
        this.workload = workload;
        this.source = source;
        this.tables = tables;
        this.tls = tls;
        this.mirror = mirror;
        if (workload == Workload.PARTITIONED) {
            tarn.with(Rig.minio().warehouseSettings(Rig.newName("bench")));
        }
        cluster = clustered ? new Members(tarn, "gateway") : null;
        processes.put("gateway", tarn);
        if (cluster == null) {
            tarn.start();
        } else {
            for (String service : List.of("catalog", "writer", "cdc", "query")) {
                processes.put(service, cluster.add(service).throughScript());
            }
            cluster.start(processes.values().toArray(TarnProcess[]::new));
        }
    }

    /** The snapshot comes first. */
    Measurement measure(Workload.Phase phase) throws IOException {
        return switch (phase) {
            case SNAPSHOT -> snapshot();
            case CDC -> catchUp();
            case VERIFY -> verify();
            case RESTART, RESTART_WITHOUT_INDEX -> restart(phase);
        };
    }

    private Measurement snapshot() throws IOException {
        Map<String, Object> job = new HashMap<>(
                Map.of("source", "mysql", "database", Source.DATABASE, "include", List.of(workload.tables)));
        if (mirror) {
            job.put("destination", "clickhouse");
        }
        if (workload == Workload.PARTITIONED && mirror) {
            job.put(
                    "tables",
                    Map.of(
                            "orders",
                            Map.of("create", Map.of("partition_by", "toYYYYMM(order_date)", "order_by", "status"))));
        } else if (workload == Workload.PARTITIONED) {
            job.put("tables", Map.of("orders", Map.of("partition", "/{order_date, month}/{status, identity}")));
        }
        connectTo(source.loaded());
        Cost cost = time(() -> {
            tarn.api().put("jobs", JOB, job);
            tarn.api().sync(JOB);
        });
        return result(Workload.Phase.SNAPSHOT, check(source.loaded()), cost);
    }

    /** The snapshot by hand, into plain MergeTree tables of the same engine. Making them is not timed. */
    Measurement importByClickHouse() throws IOException {
        Path folder = tarn.clickHouseFolder();
        ClickHouse engine = new ClickHouse(new ClickHouseSettings(
                URI.create("http://" + Ports.LOOPBACK + ":"
                        + Files.readString(folder.resolve("port")).strip()),
                "tarn",
                new Secret(PrivateFiles.secret(folder.resolve("password"))),
                true));
        Map<String, String> exactTypes = Map.of("mysql_datatypes_support_level", "decimal,datetime64");
        String rows = "SELECT * FROM mysql('%s:%d', '%s', '%%1$s', '%s', '%s')"
                .formatted(
                        Ports.LOOPBACK, source.loaded().server().port(), Source.DATABASE, Mysql.USER, Mysql.PASSWORD);
        String create = "CREATE TABLE " + NAMESPACE + ".%1$s ENGINE = MergeTree ORDER BY id EMPTY AS " + rows;
        String insert = "INSERT INTO " + NAMESPACE + ".%1$s " + rows;
        engine.execute("CREATE DATABASE " + NAMESPACE);
        tables.forEach(table -> engine.execute(create.formatted(table), exactTypes));
        Cost cost = time(() -> tables.forEach(table -> engine.execute(insert.formatted(table), exactTypes)));
        return new Measurement(
                workload,
                Workload.Phase.SNAPSHOT,
                "clickhouse",
                check(source.loaded()),
                cost.seconds(),
                cost.cpuSeconds());
    }

    private Measurement catchUp() throws IOException {
        tarn.api().pause(JOB);
        connectTo(source.changed());
        Cost cost = time(() -> {
            tarn.api().resume(JOB);
            tarn.api().sync(JOB);
        });
        assertThat(tarn.api().status(JOB).tables().values())
                .as("the changes came by binlog")
                .allMatch(table -> table.reloads() == 0);
        check(source.changed());
        return result(Workload.Phase.CDC, source.changes().rows(), cost);
    }

    private Measurement verify() throws IOException {
        Cost cost = time(() -> assertThat(tarn.api().verify(JOB, false).equal())
                .as("verify finds no difference")
                .isTrue());
        return result(Workload.Phase.VERIFY, check(source.loaded()), cost);
    }

    /** From the start of the process, after a SIGKILL, until it has committed changes to rows all over the table. */
    private Measurement restart(Workload.Phase phase) throws IOException {
        tarn.kill();
        if (phase == Workload.Phase.RESTART_WITHOUT_INDEX) {
            PrivateFiles.deleteTree(tarn.home().resolve("index"));
        }
        // The kept data must stay as it is, so the transaction takes its own change back.
        String update = "UPDATE seq STRAIGHT_JOIN orders ON id = 1 + n * @step SET user_id = -user_id WHERE n < 1000";
        source.loaded()
                .database()
                .execute("SELECT MAX(id) DIV 1000 INTO @step FROM orders", "BEGIN", update, update, "COMMIT");
        long start = System.nanoTime();
        JobStatus status = tarn.start().api().sync(JOB);
        Cost cost = new Cost((System.nanoTime() - start) / 1e9, cpuSeconds(tarn));
        assertThat(status.tables().values()).as("the changes were applied").allMatch(table -> table.changes() >= 2000);
        return result(phase, check(source.loaded()), cost);
    }

    private void connectTo(Source.Moment moment) {
        Map<String, Object> connection = new HashMap<>(moment.server().connectionDefinition());
        connection.put("tls", tls ? "required" : "disabled");
        tarn.api().put("connections", "mysql", connection);
    }

    private long check(Source.Moment moment) throws IOException {
        return RowCheck.assertEqual(moment, tables, tarn.api(), NAMESPACE);
    }

    private Measurement result(Workload.Phase phase, long rows, Cost cost) {
        return new Measurement(
                workload,
                phase,
                cluster == null ? Measurement.TARN : "tarn-cluster",
                rows,
                cost.seconds(),
                cost.cpuSeconds());
    }

    private Cost time(Runnable work) {
        Map<String, Double> cpu = new LinkedHashMap<>();
        processes.forEach((service, process) -> cpu.put(service, cpuSeconds(process)));
        long start = System.nanoTime();
        work.run();
        double seconds = (System.nanoTime() - start) / 1e9;
        processes.forEach((service, process) -> cpu.merge(service, cpuSeconds(process), (then, now) -> now - then));
        if (cluster != null) {
            cpu.forEach((service, used) -> System.out.printf(Locale.ROOT, "  %s: %.1f s of CPU%n", service, used));
        }
        return new Cost(
                seconds, cpu.values().stream().mapToDouble(Double::doubleValue).sum());
    }

    /** With the embedded PostgreSQL and ClickHouse, and children that have ended. */
    private static double cpuSeconds(TarnProcess tarn) {
        ProcessHandle jvm = tarn.process().toHandle();
        return Stream.concat(Stream.of(jvm), jvm.descendants())
                        .mapToLong(TarnRun::clockTicks)
                        .sum()
                / CLOCK_TICKS_PER_SECOND;
    }

    private static long clockTicks(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
            String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            // utime, stime, cutime and cstime
            return Arrays.stream(afterName, 11, 15).mapToLong(Long::parseLong).sum();
        } catch (IOException ended) {
            return 0;
        }
    }

    @Override
    public void close() throws IOException {
        if (cluster == null) {
            tarn.close();
        } else {
            cluster.close();
        }
        PrivateFiles.deleteTree(tarn.home());
    }
}
