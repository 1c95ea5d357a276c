package io.tarn.cdc.job;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.tarn.cdc.capture.Bookmark;
import io.tarn.cdc.capture.Progress;
import io.tarn.cdc.capture.Workspace;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.Selection;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.type.Dialect;
import io.tarn.cdc.verify.Verifier;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.JobStatus;
import io.tarn.common.job.JobStatus.State;
import io.tarn.common.job.Verification;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.StoredJob;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One job of this service, running or not. */
final class Job {
    private final ServiceContext services;
    private final String name;
    private final Progress progress = new Progress();
    private final List<Meter> meters;
    private volatile Selection selection;
    private final JobStatus.Atomicity atomicity;
    private volatile @Nullable Runner runner;

    Job(ServiceContext services, StoredJob stored) {
        this.services = services;
        name = stored.name();
        selection = new Selection(name, stored.spec(), Dialect.MYSQL);
        atomicity = commitsTablesTogether(stored.spec()) ? JobStatus.Atomicity.ON : JobStatus.Atomicity.OFF;
        var record = services.bus().call(CatalogEndpoints.LOAD_STREAM, JobEndpoints.stream(name));
        var bookmark = Bookmark.parse(record.checkpoint(), stored.spec().mode());
        progress.show(bookmark, new Tables(record.state(), bookmark.lastTable()));
        var metrics = services.metrics();
        meters = List.of(
                FunctionCounter.builder("tarn.job.changes", progress, Progress::changes)
                        .tag("name", name)
                        .description("Rows changed by the binlog")
                        .register(metrics),
                FunctionCounter.builder("tarn.job.snapshot.rows", progress, Progress::snapshotRows)
                        .tag("name", name)
                        .description("Rows read by snapshots")
                        .register(metrics),
                FunctionCounter.builder("tarn.job.commits", progress, Progress::commits)
                        .description("Commits to the destination")
                        .tag("name", name)
                        .register(metrics));
    }

    /** Starts, stops or restarts it to match its definition. */
    void match(StoredJob stored, ConnectionSpec.Mysql source) {
        var running = runner;
        if (running != null && !stored.paused() && running.runs(stored.spec(), source)) {
            return;
        }
        selection = new Selection(name, stored.spec(), Dialect.MYSQL);
        stop();
        if (!stored.paused()) {
            running = new Runner(services, name, stored.spec(), source, progress);
            running.start();
            // Changes made after the reply belong in the lake, and only the first commit fixes when "now" was.
            if (stored.spec().startsNow() && !progress.hasPosition()) {
                running.awaitFirstCommit();
            }
        }
        runner = stored.paused() ? null : running;
        if (running == null && progress.hasPosition()) {
            // It has run no session that would know, and a pause is when the binlog runs out.
            var _ = Blocking.run(() -> {
                try (var connected = Source.connect(services.vertx(), source)) {
                    progress.noteRetention(connected);
                }
            });
        }
    }

    void stop() {
        var running = runner;
        if (running != null) {
            running.stop();
        }
    }

    void remove() {
        stop();
        meters.forEach(services.metrics()::remove);
    }

    JobStatus status() {
        var running = runner;
        return progress.status(running == null ? State.PAUSED : running.state(), error(), selection, atomicity);
    }

    JobStatus sync() {
        var running = running();
        running.await(running.requests().sync());
        return status();
    }

    JobStatus reload(String table) {
        var running = running();
        running.await(running.requests().run(job -> {
            var target = job.tables().selected().stream()
                    .filter(candidate -> job.selection().isNamed(candidate.source(), table))
                    .findFirst()
                    .orElseThrow(() -> new TarnException(
                            ErrorCode.UNKNOWN_TABLE,
                            "job '%s' has no table '%s'. Its status lists them.".formatted(name, table)));
            job.lifecycle().reload(target, "a user asked for it", false);
            return target;
        }));
        return status();
    }

    Verification verify(boolean repair) {
        var running = running();
        var requests = running.requests();
        var session = new Verifier.Session() {
            @Override
            public void sync() {
                running.await(requests.sync());
            }

            @Override
            public <T> T run(Function<Workspace, T> work) {
                return running.await(requests.run(work));
            }
        };
        var scratch = services.settings()
                .home()
                .resolve("verify")
                .resolve(UUID.randomUUID().toString());
        var files = services.vertx().fileSystem().mkdirsBlocking(scratch.toString());
        try {
            return requests.holdingSession(() -> Verifier.verify(name, selection.spec(), repair, session, scratch));
        } finally {
            files.deleteRecursiveBlocking(scratch.toString());
        }
    }

    private boolean commitsTablesTogether(JobSpec spec) {
        return spec.destination().equals(ConnectionSpec.LAKE)
                || (spec.mirror() == null
                        && services.bus()
                                .call(OutsideEndpoints.HOLDINGS, JobEndpoints.stream(name))
                                .multiTableCommits());
    }

    private @Nullable String error() {
        var running = runner;
        var error = running == null ? null : running.error();
        return error == null ? null : error.getMessage();
    }

    private Runner running() {
        var running = runner;
        if (running == null) {
            throw new TarnException(ErrorCode.JOB_PAUSED, "job '%s' is paused. Resume it first.".formatted(name));
        }
        return running;
    }
}
