package io.tarn.gateway;

import static io.tarn.common.state.Definitions.CONNECTIONS;
import static io.tarn.common.state.Definitions.JOBS;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.JobStatus;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Events;
import io.tarn.common.state.Leases;
import io.tarn.common.state.StoredJob;
import io.tarn.common.stream.Route;
import io.tarn.common.stream.WriterEndpoints;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Defines and steers jobs. Each change is stored first, and cdc-service is then told to look again. */
final class JobRoutes {
    private static final int USUAL_EVENTS = 100;

    private final Bus bus;
    private final Definitions definitions;
    private final Events events;
    private final Leases leases;
    private final NameLocks locks;

    record VerifyOptions(boolean repair) {}

    JobRoutes(ServiceContext services, NameLocks locks) {
        bus = services.bus();
        definitions = services.definitions();
        events = services.events();
        leases = services.leases();
        this.locks = locks;
    }

    void register(Api api) {
        api.get(
                "/jobs",
                _ -> definitions.jobs().stream()
                        .flatMap(this::describeUnlessDeleted)
                        .toList());
        api.get("/jobs/:name", call -> describe(job(call)));
        api.put(
                "/jobs/:name",
                call -> locks.holding(JOBS, call.name(), () -> put(call.name(), complete(call.body(JobSpec.class)))));
        api.delete("/jobs/:name", call -> locks.holding(JOBS, call.name(), () -> delete(job(call))));
        api.post("/jobs/:name/preview", this::preview);
        api.post("/jobs/:name/pause", call -> steer(call, name -> definitions.pause(JOBS, name)));
        api.post("/jobs/:name/resume", call -> steer(call, name -> definitions.resume(JOBS, name)));
        api.post(
                "/jobs/:name/sync",
                call -> bus.call(JobEndpoints.SYNC, job(call).name()));
        api.post(
                "/jobs/:name/verify",
                call -> bus.call(
                        JobEndpoints.VERIFY, new JobEndpoints.Verify(job(call).name(), repairs(call))));
        api.post(
                "/jobs/:name/tables/:table/reload",
                call -> bus.call(
                        JobEndpoints.RELOAD, new JobEndpoints.Reload(job(call).name(), call.path("table"))));
        api.get(
                "/jobs/:name/events",
                call -> events.recent(JobEndpoints.stream(job(call).name()), limit(call)));
    }

    /** A job that is gone has no status to answer with. */
    static Future<Optional<JobStatus>> unlessDeleted(Future<JobStatus> reply) {
        return reply.map(Optional::of)
                .recover(failure -> TarnException.from(failure).code() == ErrorCode.NOT_FOUND
                        ? Future.succeededFuture(Optional.empty())
                        : Future.failedFuture(failure));
    }

    private JobSpec complete(JobSpec given) {
        return given.forDestination(route(given).equals(Route.MIRROR));
    }

    private Object preview(ApiCall call) {
        var spec = call.optionalBody(JobSpec.class)
                .map(this::complete)
                .orElseGet(() -> job(call).spec());
        return Map.of(
                "tables", bus.call(JobEndpoints.PREVIEW, new JobEndpoints.Check(call.name(), spec, source(spec))));
    }

    private Resource put(String name, JobSpec spec) {
        var stored = definitions.job(name);
        if (stored.isEmpty() || !stored.get().spec().equals(spec)) {
            stored.ifPresent(job -> requireSameDestination(job, spec));
            stored.ifPresent(job -> requireSameFormat(job, spec));
            boolean purge = stored.isEmpty() && mustPurge(name, spec);
            bus.call(JobEndpoints.CHECK, new JobEndpoints.Check(name, spec, source(spec)));
            if (purge) {
                bus.call(OutsideEndpoints.PURGE_STREAM, JobEndpoints.stream(name));
                bus.call(CatalogEndpoints.PURGE_STREAM, JobEndpoints.stream(name));
            }
            store(name, spec);
        }
        return new Resource(name, spec, bus.call(JobEndpoints.RECONCILE, name));
    }

    /** Layers and loads cannot read format 3 and there is no way back, so a slip in an edit must not bring it. */
    private static void requireSameFormat(StoredJob job, JobSpec spec) {
        if (job.spec().writesDeletionVectors() != spec.writesDeletionVectors()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the format_version of job '%s' cannot be edited. Delete the job and make it again: 'existing: resume' takes its tables up to 3, and 'existing: replace' loads them anew."
                            .formatted(job.name()));
        }
    }

    /** Decides about what a deleted job of this name left. A checkpoint without tables is worth nothing. */
    private boolean mustPurge(String name, JobSpec spec) {
        if (spec.existing() != null) {
            return spec.existing() == JobSpec.Existing.REPLACE;
        }
        var left = bus.call(CatalogEndpoints.LOAD_STREAM, JobEndpoints.stream(name));
        var tables = Stream.concat(
                        left.tables().values().stream().map(CatalogEndpoints.StreamTable::name),
                        bus.call(OutsideEndpoints.HOLDINGS, JobEndpoints.stream(name)).tables().stream())
                .toList();
        if (!tables.isEmpty()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "an earlier job '%s' left tables, such as %s. Set 'existing' to resume, to go on where it stopped, or to replace, to delete them and start again."
                            .formatted(name, tables.getFirst()));
        }
        if (left.state().keySet().stream().anyMatch(key -> key.startsWith(MirrorEndpoints.TABLE_STATE))) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "an earlier job '%s' left tables in ClickHouse. Set 'existing' to resume, to go on where it stopped, or to replace, to delete them and start again."
                            .formatted(name));
        }
        return left.number() > 0;
    }

    private static void requireSameDestination(StoredJob job, JobSpec edit) {
        if (!job.spec().destination().equals(edit.destination())) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "job '%s' writes to '%s', which an edit cannot change. Make another job for '%s'."
                            .formatted(job.name(), job.spec().destination(), edit.destination()));
        }
    }

    /** Under the connections' locks, so that neither can be deleted in between. A source is never a destination. */
    private void store(String name, JobSpec spec) {
        locks.holding(CONNECTIONS, spec.source(), () -> {
            source(spec);
            route(spec);
            return locks.holding(CONNECTIONS, spec.destination(), () -> {
                route(spec);
                definitions.put(JOBS, name, spec);
                return Nothing.NOTHING;
            });
        });
    }

    private Nothing delete(StoredJob job) {
        var route = route(job.spec());
        definitions.delete(JOBS, job.name());
        unlessDeleted(bus.request(JobEndpoints.RECONCILE, job.name())).await();
        var stream = JobEndpoints.stream(job.name());
        return bus.call(
                route.at(WriterEndpoints.DROP_LOADS),
                new WriterEndpoints.Open(
                        stream, leases.claim(stream), job.spec().destination()));
    }

    private Route route(JobSpec spec) {
        return Route.to(definitions, ApiCall.checkedName(spec.destination()));
    }

    private JobStatus steer(ApiCall call, Consumer<String> change) {
        return locks.holding(JOBS, call.name(), () -> {
            change.accept(job(call).name());
            return bus.call(JobEndpoints.RECONCILE, call.name());
        });
    }

    private Resource describe(StoredJob job) {
        return new Resource(job.name(), job.spec(), bus.call(JobEndpoints.STATUS, job.name()));
    }

    private Stream<Resource> describeUnlessDeleted(StoredJob job) {
        return unlessDeleted(bus.request(JobEndpoints.STATUS, job.name()))
                .await()
                .map(status -> new Resource(job.name(), job.spec(), status))
                .stream();
    }

    private StoredJob job(ApiCall call) {
        return definitions.job(call.name()).orElseThrow(() -> Resource.missing(JOBS, call.name()));
    }

    private ConnectionSpec.Mysql source(JobSpec spec) {
        if (definitions.connection(ApiCall.checkedName(spec.source())).orElse(null)
                instanceof ConnectionSpec.Mysql mysql) {
            return mysql;
        }
        throw new TarnException(
                ErrorCode.UNKNOWN_CONNECTION,
                "the source '%s' is not a MySQL connection. Define it first, with PUT /api/v1/connections/%s."
                        .formatted(spec.source(), spec.source()));
    }

    private static boolean repairs(ApiCall call) {
        return call.flag("repair")
                || call.optionalBody(VerifyOptions.class)
                        .map(VerifyOptions::repair)
                        .orElse(false);
    }

    private static int limit(ApiCall call) {
        var limit = call.query("limit").orElse(String.valueOf(USUAL_EVENTS));
        if (!limit.matches("[1-9]\\d{0,8}")) {
            throw TarnException.invalid("the parameter 'limit' is not a positive number. Give one, or leave it out.");
        }
        return Integer.parseInt(limit);
    }
}
