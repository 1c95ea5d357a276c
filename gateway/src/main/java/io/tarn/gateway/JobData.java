package io.tarn.gateway;

import static io.tarn.common.state.Definitions.JOBS;

import io.tarn.common.bus.Bus;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.HeldTable;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Leases;
import io.tarn.common.state.StoredJob;
import io.tarn.common.stream.Route;
import io.tarn.common.stream.WriterEndpoints;
import java.util.List;

/** The tables that a job has written, or that a deleted one has left. */
final class JobData {
    private final Bus bus;
    private final Definitions definitions;
    private final Leases leases;
    private final Holdings holdings;

    JobData(ServiceContext services) {
        bus = services.bus();
        definitions = services.definitions();
        leases = services.leases();
        holdings = new Holdings(bus);
    }

    List<HeldTable> tables(String name) {
        var stream = JobEndpoints.stream(name);
        var job = definitions.job(name).orElse(null);
        if (job != null && isMirror(job)) {
            return bus.call(
                    MirrorEndpoints.TABLES,
                    new WriterEndpoints.Open(stream, 0, job.spec().destination()));
        }
        if (job == null && holdings.hasMirrored(stream)) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the deleted job '%s' left its tables in a ClickHouse that only its definition named. Define it again with 'existing: resume' and 'paused: true', and purge it then."
                            .formatted(name));
        }
        var tables = holdings.inIceberg(stream);
        if (job == null && tables.isEmpty()) {
            throw Resource.missing(JOBS, name);
        }
        return tables;
    }

    /** Removes the tables and the position. A job that is defined is left paused. */
    void purge(String name) {
        // A refusal comes here, while the job still runs.
        tables(name);
        definitions.job(name).ifPresent(job -> {
            Resource.halt(definitions, JOBS, name, job.paused(), () -> bus.call(JobEndpoints.RECONCILE, name));
            var stream = dropStagedLoads(job);
            if (isMirror(job)) {
                bus.call(MirrorEndpoints.DROP_TABLES, stream);
            }
        });
        purgeLeftovers(name);
    }

    /** A new mirror drops its predecessor's tables itself. */
    void purgeLeftovers(String name) {
        holdings.purgeIceberg(JobEndpoints.stream(name));
    }

    /** Fences off whoever wrote for the job, which must be stopped. */
    WriterEndpoints.Open dropStagedLoads(StoredJob job) {
        var stream = JobEndpoints.stream(job.name());
        var open = new WriterEndpoints.Open(
                stream, leases.claim(stream), job.spec().destination());
        bus.call(route(job).at(WriterEndpoints.DROP_LOADS), open);
        return open;
    }

    /** Decides about what a deleted job of this name left. A checkpoint without tables is worth nothing. */
    boolean mustPurge(String name, JobSpec spec) {
        if (spec.existing() != null) {
            return spec.existing() == JobSpec.Existing.REPLACE;
        }
        var stream = JobEndpoints.stream(name);
        var tables = holdings.inIceberg(stream);
        if (!tables.isEmpty() || holdings.hasMirrored(stream)) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "an earlier job '%s' left tables%s. Set 'existing' to resume, to go on where it stopped, or to replace, to delete them and start again."
                            .formatted(
                                    name,
                                    tables.isEmpty()
                                            ? " in ClickHouse"
                                            : ", such as %s.%s"
                                                    .formatted(
                                                            tables.getFirst().connection(),
                                                            tables.getFirst().table())));
        }
        return bus.call(CatalogEndpoints.LOAD_STREAM, stream).number() > 0;
    }

    private boolean isMirror(StoredJob job) {
        return route(job).equals(Route.MIRROR);
    }

    private Route route(StoredJob job) {
        return Route.to(definitions, job.spec().destination());
    }
}
