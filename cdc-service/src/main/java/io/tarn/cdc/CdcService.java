package io.tarn.cdc;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.check.Discovery;
import io.tarn.cdc.check.JobCheck;
import io.tarn.cdc.check.PreCheck;
import io.tarn.cdc.ddl.StatementReader;
import io.tarn.cdc.job.Jobs;
import io.tarn.cdc.snapshot.RangeReaders;
import io.tarn.cdc.source.Source;
import io.tarn.common.bus.Nothing;
import io.tarn.common.cluster.Cluster;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.service.ServiceContext;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads MySQL for all jobs: snapshots, the binlog and schemas. */
public final class CdcService extends VerticleBase {
    private final ServiceContext services;
    private final Jobs jobs;
    private Cluster.@Nullable Shift shift;

    public CdcService(ServiceContext services) {
        this.services = services;
        jobs = new Jobs(services);
    }

    @Override
    public Future<?> start() {
        var bus = services.bus();
        Thread.ofPlatform().daemon().name("grammar-warm-up").start(StatementReader::warmUp);
        bus.serveBlocking(JobEndpoints.RECONCILE, jobs::reconcile);
        bus.serveBlocking(JobEndpoints.STATUS, jobs::status);
        bus.serveBlocking(JobEndpoints.SYNC, jobs::sync);
        bus.serveBlocking(JobEndpoints.RELOAD, jobs::reload);
        bus.serveBlocking(JobEndpoints.VERIFY, jobs::verify);
        bus.serveBlocking(
                JobEndpoints.CHECK,
                check -> ask(check.source(), source -> JobCheck.require(source, check.job(), check.spec(), bus)));
        bus.serveBlocking(
                JobEndpoints.PREVIEW,
                check -> ask(check.source(), source -> JobCheck.preview(source, check.job(), check.spec(), bus)));
        bus.serveBlocking(SourceEndpoints.LOG_IN, spec -> ask(spec, _ -> Nothing.NOTHING));
        bus.serveBlocking(SourceEndpoints.TEST, spec -> PreCheck.report(vertx, spec, bus));
        bus.serveBlocking(SourceEndpoints.DATABASES, spec -> ask(spec, Discovery::databases));
        bus.serveBlocking(
                SourceEndpoints.TABLES,
                discover -> ask(discover.source(), source -> Discovery.tables(source, discover.database())));
        RangeReaders.serve(vertx, bus);
        shift = services.cluster().work(JobEndpoints.KIND, jobs);
        return Future.succeededFuture();
    }

    @Override
    public Future<?> stop() {
        return requireNonNull(shift).end();
    }

    private <T> T ask(ConnectionSpec.Mysql spec, Function<Source, T> question) {
        try (var source = Source.connect(vertx, spec)) {
            return question.apply(source);
        }
    }
}
