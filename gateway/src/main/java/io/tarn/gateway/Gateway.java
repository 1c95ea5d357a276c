package io.tarn.gateway;

import io.tarn.common.cluster.Roster;
import io.tarn.common.service.HttpPort;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.access.Door;
import io.tarn.gateway.alert.Alerts;
import io.tarn.gateway.monitor.Monitor;
import io.tarn.gateway.monitor.Rounds;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpServer;
import org.jspecify.annotations.Nullable;

/** Tarn's HTTP API and web console. */
public final class Gateway extends VerticleBase {
    private final ServiceContext services;
    private final Rounds rounds;
    private @Nullable Future<HttpServer> listening;

    public Gateway(ServiceContext services) {
        this.services = services;
        rounds = new Rounds(services.database());
    }

    @Override
    public Future<?> start() {
        var door = new Door(services);
        var api = new Api(services, door);
        new LoginRoutes(services, door).register(api);
        new AccessRoutes(services).register(api);
        new CatalogClientRoutes(services).register(api);
        var locks = new NameLocks(services.cluster());
        new ConnectionRoutes(services, locks).register(api);
        new JobRoutes(services, locks).register(api);
        new SqlRoutes(services).register(api);
        new TableRoutes(services).register(api);
        new LayerRoutes(services, locks).register(api);
        new LoadRoutes(services, locks).register(api);
        api.get("/members", "Lists the processes of a cluster, and their work.")
                .lists(Roster.Listed.class, _ -> Roster.list(services.database()));
        var alerts = new Alerts(services);
        new MonitoringRoutes(services, alerts, locks).register(api);
        alerts.watch(rounds);
        Monitor.start(services, rounds);
        new ApiDocs(api).register();
        Console.register(api.router());
        WarmUp.start(services);
        listening =
                HttpPort.listen(services, services.settings().port(), "TARN_PORT", api.router(), Problems::unreadable);
        return listening;
    }

    @Override
    public Future<?> stop() {
        rounds.close();
        return HttpPort.drain(listening);
    }
}
