package io.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.client.TextTable;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times the demo's first sync, and then the API's calls and the commands on it. */
final class CallTimes {
    private static final Pattern FIRST_SYNC = Pattern.compile("in step after ([\\d.]+) s");
    private static final int REPEATS = 3;
    private static final String TABLE = "/namespaces/iceberg_job_demo_db/tables/orders";

    private static final List<String> CALLS = List.of(
            "GET /connections",
            "POST /connections/shop/test",
            "GET /connections/shop/databases/demo_db/tables",
            "GET /jobs",
            "GET /jobs/iceberg_job/events",
            "GET /jobs/iceberg_job/history",
            "POST /jobs/iceberg_job/sync",
            "POST /jobs/iceberg_job/verify",
            "GET /layers",
            "POST /layers/order_metrics/refresh",
            "GET /layers/order_metrics/rollup?by=status",
            "GET /namespaces",
            "GET " + TABLE,
            "GET " + TABLE + "/files",
            "GET " + TABLE + "/snapshots",
            "GET /audit",
            "GET /openapi.json");

    /** Each is split at spaces. */
    private static final List<String> COMMANDS = List.of(
            "--help",
            "completion",
            "status",
            "status iceberg_job",
            "list connections",
            "show shop",
            "export",
            "events iceberg_job",
            "logs iceberg_job",
            "history iceberg_job",
            "sync iceberg_job",
            "refresh order_metrics",
            "rollup order_metrics --by status",
            "check shop",
            "browse shop demo_db",
            "tables",
            "describe iceberg_job_demo_db.orders",
            "login",
            "api GET /me",
            "verify iceberg_job",
            "compare");

    private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

    String measure(int runs) throws IOException {
        for (int run = 0; run < runs; run++) {
            try (TarnProcess tarn = new TarnProcess(Rig.newFolder("demo")).throughScript()) {
                time("tarn demo, to its end", () -> tarn.start("Try, in another terminal", "demo"));
                Matcher firstSync = FIRST_SYNC.matcher(tarn.log());
                assertThat(firstSync.find()).isTrue();
                note("its first sync", Double.parseDouble(firstSync.group(1)));
                Path exported = Files.writeString(
                        tarn.home().resolve("all.yaml"), tarn.run("export").succeeded());
                for (int repeat = 0; repeat < REPEATS; repeat++) {
                    timeClients(tarn, exported);
                }
            }
        }
        return TextTable.of(
                List.of("CALL", "MEDIAN, MS"),
                seconds.entrySet().stream()
                        .map(call -> List.of(
                                call.getKey(),
                                String.format(
                                        Locale.ROOT, "%.0f", 1000 * Report.median(call.getValue(), time -> time))))
                        .toList());
    }

    private void timeClients(TarnProcess tarn, Path exported) {
        var api = tarn.api();
        for (String call : CALLS) {
            String[] methodAndPath = call.split(" ", 2);
            time(call, () -> api.call(methodAndPath[0], methodAndPath[1], null));
        }
        for (String command : COMMANDS) {
            time("tarn " + command, () -> tarn.run(command.split(" ")).succeeded());
        }
        time(
                "tarn sql",
                () -> tarn.run("sql", "SELECT count() FROM iceberg_job_demo_db.orders")
                        .succeeded());
        time(
                "tarn apply --dry-run",
                () -> tarn.run("apply", "--dry-run", exported.toString()).succeeded());
        time("tarn apply", () -> tarn.run("apply", exported.toString()).succeeded());
    }

    private void time(String call, Runnable work) {
        long start = System.nanoTime();
        work.run();
        note(call, (System.nanoTime() - start) / 1e9);
    }

    private void note(String call, double time) {
        seconds.computeIfAbsent(call, _ -> new ArrayList<>()).add(time);
    }
}
