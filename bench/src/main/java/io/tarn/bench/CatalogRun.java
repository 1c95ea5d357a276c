package io.tarn.bench;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.TextTable;
import io.tarn.cli.server.EmbeddedPostgres;
import io.tarn.cli.server.Ports;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalog;

/** Tarn's catalog beside Iceberg's reference one, on the same PostgreSQL and store. */
final class CatalogRun {
    private static final int CLIENTS = 8;
    private static final int TABLES_EACH = 4;
    private static final Duration WARM_UP = Duration.ofSeconds(12);
    private static final Duration RUN = Duration.ofSeconds(3);
    private static final int LISTED_TABLES = 10_000;

    private record Pace(double perSecond, double cpuMicros) {}

    private final int runs;
    private final double scale;

    /** @param scale multiplies the times and the number of listed tables */
    CatalogRun(int runs, double scale) {
        this.runs = runs;
        this.scale = scale;
    }

    String measure(boolean onMinio) throws IOException {
        System.setProperty("http.maxConnections", Integer.toString(CLIENTS));
        try (EmbeddedPostgres postgres = new EmbeddedPostgres(Rig.newFolder("postgres"));
                TarnProcess tarn = new TarnProcess(Rig.newFolder("tarn")).throughScript()) {
            tarn.with(Map.of("TARN_POSTGRES_URL", postgres.url(EmbeddedPostgres.DATABASE)))
                    .with(onMinio ? Rig.minio().warehouseSettings("bench") : Map.of())
                    .start();
            CatalogServer own = new CatalogServer(
                    "Tarn",
                    tarn.catalogUrl(),
                    tarn.token(),
                    true,
                    tarn.process().toHandle());
            CatalogServer reference = startReference(tarn);
            try {
                return compare(own, reference) + "\n" + list(own);
            } finally {
                reference.process().destroy();
            }
        }
    }

    private String compare(CatalogServer own, CatalogServer reference) {
        Map<CatalogServer, List<List<CatalogTable>>> tables = Map.of(own, fill(own), reference, fill(reference));
        List<List<String>> lines = new ArrayList<>();
        for (String call : List.of("load", "commit")) {
            Consumer<CatalogTable> action = call.equals("load") ? CatalogTable::load : CatalogTable::commit;
            tables.forEach((catalog, its) -> pace(catalog, its, action, WARM_UP));
            Map<CatalogServer, List<Pace>> paces = new HashMap<>();
            for (int run = 0; run < runs; run++) {
                tables.forEach((catalog, its) ->
                        paces.computeIfAbsent(catalog, _ -> new ArrayList<>()).add(pace(catalog, its, action, RUN)));
            }
            double toBeat = Report.median(requireNonNull(paces.get(reference)), Pace::perSecond);
            for (CatalogServer catalog : List.of(own, reference)) {
                List<Pace> its = requireNonNull(paces.get(catalog));
                double perSecond = Report.median(its, Pace::perSecond);
                lines.add(List.of(
                        call,
                        catalog.name(),
                        "%.0f".formatted(perSecond),
                        "%.2fx".formatted(perSecond / toBeat),
                        "%.0f".formatted(Report.median(its, Pace::cpuMicros))));
            }
        }
        tables.values().stream().flatMap(List::stream).flatMap(List::stream).forEach(CatalogTable::check);
        return TextTable.of(
                List.of("call", "catalog", "per second", "of the reference", "catalog's CPU, µs a call"), lines);
    }

    /** The first listing of a namespace, through Iceberg's client. */
    private String list(CatalogServer own) throws IOException {
        int each = Math.max(1, (int) (LISTED_TABLES * scale / CLIENTS));
        own.send("/v1/namespaces", "{'namespace': ['many']}");
        asClients(client -> IntStream.range(0, each)
                .mapToObj(table -> new CatalogTable(own, "many", "t" + client + "_" + table))
                .toList()
                .size());
        try (RESTCatalog client = new RESTCatalog()) {
            client.initialize(
                    "tarn", Map.of("uri", own.url(), "token", own.token(), "io-impl", InMemoryFileIO.class.getName()));
            long start = System.nanoTime();
            int listed = client.listTables(Namespace.of("many")).size();
            long millis = Duration.ofNanos(System.nanoTime() - start).toMillis();
            assertThat(listed).isEqualTo(each * CLIENTS);
            return "Tarn lists %d tables in %d ms".formatted(listed, millis);
        }
    }

    private static List<List<CatalogTable>> fill(CatalogServer catalog) {
        catalog.send("/v1/namespaces", "{'namespace': ['bench']}");
        return asClients(client -> {
            List<CatalogTable> tables = IntStream.range(0, TABLES_EACH)
                    .mapToObj(table -> new CatalogTable(catalog, "bench", "t" + client + "_" + table))
                    .toList();
            tables.forEach(CatalogTable::fill);
            return tables;
        });
    }

    private Pace pace(
            CatalogServer catalog, List<List<CatalogTable>> tables, Consumer<CatalogTable> action, Duration length) {
        Duration cpuBefore = catalog.cpu();
        long start = System.nanoTime();
        long end = start + (long) (length.toNanos() * scale);
        double calls = asClients(client -> {
                    int done = 0;
                    do {
                        action.accept(tables.get(client).get(done++ % TABLES_EACH));
                    } while (System.nanoTime() < end);
                    return done;
                })
                .stream()
                .mapToInt(done -> done)
                .sum();
        return new Pace(
                calls * 1e9 / (System.nanoTime() - start),
                catalog.cpu().minus(cpuBefore).toNanos() / 1e3 / calls);
    }

    private static <T> List<T> asClients(IntFunction<T> work) {
        List<CompletableFuture<T>> clients = IntStream.range(0, CLIENTS)
                .mapToObj(client -> CompletableFuture.supplyAsync(
                        () -> work.apply(client), Thread.ofPlatform().daemon()::start))
                .toList();
        return clients.stream().map(CompletableFuture::join).toList();
    }

    private static CatalogServer startReference(TarnProcess tarn) {
        int port = Ports.free();
        ProcessBuilder java = new ProcessBuilder(
                Rig.jdkProgram("java"),
                "@" + Rig.PROJECT.resolve("cli/jvm.options"),
                ReferenceCatalog.class.getName(),
                Integer.toString(port));
        java.environment().keySet().removeIf(name -> name.startsWith("TARN_"));
        java.environment().putAll(tarn.environment());
        java.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process process = Commands.start(java.redirectOutput(Redirect.DISCARD).redirectError(Redirect.INHERIT));
        CatalogServer reference = new CatalogServer(
                "reference", "http://" + Ports.LOOPBACK + ":" + port, "none", false, process.toHandle());
        await().atMost(Duration.ofMinutes(1)).ignoreExceptions().until(() -> reference.get("/v1/config").length > 0);
        return reference;
    }
}
