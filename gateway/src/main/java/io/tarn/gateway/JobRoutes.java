package io.tarn.gateway;

import static io.tarn.common.state.Definitions.CONNECTIONS;
import static io.tarn.common.state.Definitions.JOBS;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.definition.Plan;
import io.tarn.common.job.HeldTable;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.JobStatus;
import io.tarn.common.job.Verification;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Events;
import io.tarn.common.state.StoredJob;
import io.tarn.common.stream.Route;
import io.tarn.gateway.openapi.Parameter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Defines and steers jobs. Each change is stored first, and cdc-service is then told to look again. */
final class JobRoutes {
    private static final String ONE = "/jobs/:name";
    private static final Parameter REPAIR = Parameter.flag("repair", "Mends what differs.");

    private final Bus bus;
    private final Definitions definitions;
    private final Events events;
    private final JobData data;
    private final NameLocks locks;

    record Job(String name, JobSpec definition, JobStatus status) {}

    record Preview(List<MirrorEndpoints.PlannedTable> tables) {}

    record VerifyOptions(boolean repair) {}

    JobRoutes(ServiceContext services, NameLocks locks) {
        bus = services.bus();
        definitions = services.definitions();
        events = services.events();
        data = new JobData(services);
        this.locks = locks;
    }

    void register(Api api) {
        api.get("/jobs", "Lists the jobs, by name.")
                .lists(
                        Job.class,
                        _ -> definitions.jobs().stream()
                                .flatMap(this::describeUnlessDeleted)
                                .toList());
        api.get(ONE, "Shows a job's definition and status.").returns(Job.class, call -> describe(job(call)));
        api.put(ONE, "Checks and stores a job, and starts it.")
                .takes(JobSpec.class)
                .returns(Job.class, call -> locked(call, () -> put(call.name(), complete(call.body(JobSpec.class)))));
        api.delete(ONE, "Stops and removes a job.").with(Resource.PURGE).does(call -> locked(call, () -> delete(call)));
        api.post(ONE + "/plan", Resource.PLAN).takes(JobSpec.class).returns(Plan.class, this::plan);
        api.post(ONE + "/preview", "Shows the tables that a mirror would make, for the body or else the stored job.")
                .mayTake(JobSpec.class)
                .returns(Preview.class, this::preview);
        api.post(ONE + "/pause", "Stops a job until it is resumed.")
                .returns(JobStatus.class, call -> steer(call, name -> definitions.pause(JOBS, name)));
        api.post(ONE + "/resume", "Lets a job go on where it stopped.")
                .returns(JobStatus.class, call -> steer(call, name -> definitions.resume(JOBS, name)));
        api.post(ONE + "/sync", "Answers once the destination holds all that the source had at the call.")
                .returns(
                        JobStatus.class,
                        call -> bus.call(JobEndpoints.SYNC, job(call).name()));
        api.post(ONE + "/verify", "Compares the destination with the source.")
                .with(REPAIR)
                .mayTake(VerifyOptions.class)
                .returns(
                        Verification.class,
                        call -> bus.call(
                                JobEndpoints.VERIFY,
                                new JobEndpoints.Verify(job(call).name(), repairs(call))));
        api.post(ONE + "/tables/:table/reload", "Loads one table again while the others keep flowing.")
                .returns(
                        JobStatus.class,
                        call -> bus.call(
                                JobEndpoints.RELOAD,
                                new JobEndpoints.Reload(job(call).name(), call.path("table"))));
        api.get(ONE + "/events", "Lists what has happened to a job, newest first.")
                .listsFirst(
                        Events.Event.class,
                        Events.KEPT,
                        (call, count) ->
                                events.recent(JobEndpoints.stream(job(call).name()), count));
        api.get(ONE + "/data", Resource.DATA).lists(HeldTable.class, call -> data.tables(call.name()));
        api.post(ONE + "/reset", Resource.RESET).returns(JobStatus.class, call -> locked(call, () -> reset(job(call))));
    }

    private JobSpec complete(JobSpec given) {
        return given.forDestination(route(given).equals(Route.MIRROR));
    }

    private Preview preview(ApiCall call) {
        var spec = call.optionalBody(JobSpec.class)
                .map(this::complete)
                .orElseGet(() -> job(call).spec());
        return new Preview(bus.call(JobEndpoints.PREVIEW, new JobEndpoints.Check(call.name(), spec, source(spec))));
    }

    private Plan plan(ApiCall call) {
        var given = call.body(JobSpec.class);
        var spec = definitions.connectionType(given.destination()).isPresent() ? complete(given) : given;
        return Resource.plan(definitions.find(JOBS, call.name()), spec, () -> check(call.name(), complete(spec)));
    }

    private Job put(String name, JobSpec spec) {
        if (definitions.job(name).filter(stored -> stored.spec().equals(spec)).isEmpty()) {
            if (check(name, spec)) {
                data.purgeLeftovers(name);
            }
            store(name, spec);
        }
        return new Job(name, spec, bus.call(JobEndpoints.RECONCILE, name));
    }

    /** @return whether what an earlier job left must go first */
    private boolean check(String name, JobSpec spec) {
        var stored = definitions.job(name);
        stored.ifPresent(job -> requireSameDestination(job, spec));
        stored.ifPresent(job -> requireSameFormat(job, spec));
        boolean purge = stored.isEmpty() && data.mustPurge(name, spec);
        bus.call(JobEndpoints.CHECK, new JobEndpoints.Check(name, spec, source(spec)));
        return purge;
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

    private Nothing delete(ApiCall call) {
        if (call.flag(Resource.PURGE)) {
            data.purge(call.name());
            if (definitions.job(call.name()).isEmpty()) {
                return Nothing.NOTHING;
            }
        }
        var job = job(call);
        definitions.delete(JOBS, job.name());
        Resource.unlessDeleted(bus.request(JobEndpoints.RECONCILE, job.name())).await();
        data.dropStagedLoads(job);
        return Nothing.NOTHING;
    }

    private JobStatus reset(StoredJob job) {
        data.purge(job.name());
        if (!job.paused()) {
            definitions.resume(JOBS, job.name());
        }
        return bus.call(JobEndpoints.RECONCILE, job.name());
    }

    private <T> T locked(ApiCall call, Supplier<T> change) {
        return locks.holding(JOBS, call.name(), change);
    }

    private Route route(JobSpec spec) {
        return Route.to(definitions, ApiCall.checkedName(spec.destination()));
    }

    private JobStatus steer(ApiCall call, Consumer<String> change) {
        return locked(call, () -> {
            change.accept(job(call).name());
            return bus.call(JobEndpoints.RECONCILE, call.name());
        });
    }

    private Job describe(StoredJob job) {
        return new Job(job.name(), job.spec(), bus.call(JobEndpoints.STATUS, job.name()));
    }

    private Stream<Job> describeUnlessDeleted(StoredJob job) {
        return Resource.unlessDeleted(bus.request(JobEndpoints.STATUS, job.name()))
                .await()
                .map(status -> new Job(job.name(), job.spec(), status))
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
        return call.flag(REPAIR)
                || call.optionalBody(VerifyOptions.class)
                        .map(VerifyOptions::repair)
                        .orElse(false);
    }
}
