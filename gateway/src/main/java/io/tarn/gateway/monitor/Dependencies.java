package io.tarn.gateway.monitor;

import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.Readings;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.warehouse.Warehouse;
import io.vertx.core.Future;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Whether what Tarn stands on answers. */
final class Dependencies {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final ServiceContext services;
    private final Map<String, Future<Nothing>> probes = new HashMap<>();

    Dependencies(ServiceContext services) {
        this.services = services;
    }

    synchronized void read(Readings readings) {
        var warehouse = services.warehouse();
        var answers = Map.of(
                "postgresql", probe("postgresql", () -> services.database().execute("SELECT 1")),
                "catalog", probe("catalog", () -> services.bus().call(CatalogEndpoints.LIST_TABLES, "_tarn_probe")),
                "warehouse", probe("warehouse", () -> checkWarehouse(warehouse)),
                "clickhouse", probe("clickhouse", this::pingClickHouse));
        answers.forEach((name, answer) -> readings.add(
                "tarn_dependency_up", "1 if it answered a small request in time", answer.await(), "dependency", name));
    }

    /** One that still hangs is not sent again. */
    private Future<Integer> probe(String name, Runnable request) {
        return probes.compute(
                        name, (_, earlier) -> earlier == null || earlier.isComplete() ? Blocking.run(request) : earlier)
                .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                .map(1)
                .otherwise(0);
    }

    /** A listing fails with a missing bucket or wrong keys too, but not with a missing folder. */
    private void checkWarehouse(Warehouse warehouse) {
        if (services.settings().warehouse().isLocal()
                && !warehouse.io().newInputFile(warehouse.location()).exists()) {
            throw new IllegalStateException("the folder is gone");
        }
        warehouse.list(warehouse.location() + "/_tarn_probe").forEach(_ -> {});
    }

    private void pingClickHouse() {
        var ping = HttpRequest.newBuilder(services.settings().clickhouse().url().resolve("/ping"))
                .timeout(PATIENCE)
                .build();
        try (var client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            int status = client.sendAsync(ping, HttpResponse.BodyHandlers.discarding())
                    .join()
                    .statusCode();
            if (status != 200) {
                throw new IllegalStateException("status " + status);
            }
        }
    }
}
