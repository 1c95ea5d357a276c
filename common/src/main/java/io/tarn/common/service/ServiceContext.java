package io.tarn.common.service;

import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.tarn.common.bus.Bus;
import io.tarn.common.cluster.Cluster;
import io.tarn.common.cluster.ClusterSettings;
import io.tarn.common.cluster.Member;
import io.tarn.common.cluster.OneProcess;
import io.tarn.common.state.Database;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Events;
import io.tarn.common.state.Leases;
import io.tarn.common.state.SecretCipher;
import io.tarn.common.warehouse.Warehouse;
import io.vertx.core.Vertx;
import java.util.List;

/** All that the services of one process share. Each service is a verticle whose constructor takes this. */
public record ServiceContext(
        Vertx vertx,
        Bus bus,
        Settings settings,
        Database database,
        Definitions definitions,
        Leases leases,
        Cluster cluster,
        Events events,
        Warehouse warehouse,
        PrometheusMeterRegistry metrics)
        implements AutoCloseable {

    /** PostgreSQL must be up. Its tables are brought up to date. */
    public static ServiceContext open(Settings settings) {
        var migrated = Blocking.run(() -> Database.migrate(settings.postgres()));
        var warehouse = Blocking.supply(() -> Warehouse.open(settings.warehouse()));
        var metrics = Blocking.supply(ServiceContext::jvmMetrics);
        var vertx = Vertx.vertx();
        try {
            var database = new Database(vertx, settings.postgres());
            var definitions = new Definitions(database, settings.home());
            var leases = new Leases(database);
            migrated.await();
            return new ServiceContext(
                    vertx,
                    new Bus(vertx),
                    settings,
                    database,
                    definitions,
                    leases,
                    new OneProcess(leases::claim),
                    new Events(database),
                    warehouse.await(),
                    metrics.await());
        } catch (RuntimeException e) {
            vertx.close().await();
            throw e;
        }
    }

    /** The same, as a member of a cluster. */
    public static ServiceContext join(Settings settings, ClusterSettings membership) {
        Database.migrate(settings.postgres());
        var warehouse = Warehouse.open(settings.warehouse());
        try {
            var member = Member.join(membership, settings.postgres(), warehouse, SecretCipher.open(settings.home()));
            var database = member.database();
            return new ServiceContext(
                    member.vertx(),
                    new Bus(member.vertx(), member.network()),
                    settings,
                    database,
                    new Definitions(database, settings.home()),
                    new Leases(database),
                    member,
                    new Events(database),
                    warehouse,
                    jvmMetrics());
        } catch (RuntimeException e) {
            warehouse.close();
            throw e;
        }
    }

    private static PrometheusMeterRegistry jvmMetrics() {
        var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        List.of(
                        new JvmMemoryMetrics(),
                        new JvmGcMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        return registry;
    }

    /** Stops the verticles first, so they can still use the rest. */
    @Override
    public void close() {
        cluster.leave();
        vertx.close().await();
        warehouse.close();
        metrics.close();
    }
}
