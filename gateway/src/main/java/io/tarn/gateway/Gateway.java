package io.tarn.gateway;

import io.tarn.common.cluster.Roster;
import io.tarn.common.service.HttpPort;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.access.Door;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;

/** Tarn's HTTP API. */
public final class Gateway extends VerticleBase {
    private final ServiceContext services;

    public Gateway(ServiceContext services) {
        this.services = services;
    }

    @Override
    public Future<?> start() {
        var door = new Door(services);
        var logins = new LoginRoutes(services, door);
        var api = new Api(services, door, logins::logIn);
        logins.register(api);
        new AccessRoutes(services).register(api);
        new CatalogClientRoutes(services).register(api);
        var locks = new NameLocks(services.cluster());
        new ConnectionRoutes(services, locks).register(api);
        new JobRoutes(services, locks).register(api);
        new SqlRoutes(services).register(api);
        new TableRoutes(services).register(api);
        new LayerRoutes(services, locks).register(api);
        api.get("/members", _ -> Roster.list(services.database()));
        WarmUp.start(services);
        return HttpPort.listen(services, services.settings().port(), "TARN_PORT", api.router(), Problems::unreadable);
    }
}
