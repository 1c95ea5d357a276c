package io.tarn.cdc.job;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.capture.Progress;
import io.tarn.cdc.capture.Refreshing;
import io.tarn.cdc.capture.Requests;
import io.tarn.cdc.capture.Streaming;
import io.tarn.cdc.capture.Workspace;
import io.tarn.cdc.check.PreCheck;
import io.tarn.cdc.source.Source;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.job.JobStatus.State;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Events.Level;
import io.tarn.common.stream.LakeStream;
import io.tarn.common.stream.Route;
import io.tarn.common.stream.WriterEndpoints;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Runs one definition of a job on a thread of its own, session after session, until it is stopped or cannot go on. */
final class Runner {
    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
    private static final Duration RESTING_LOOK = Duration.ofMillis(20);
    private static final Duration TIME_TO_COMMIT = Duration.ofSeconds(5);
    private static final int TRIES_BEFORE_ANSWERING = 5;

    /** Trying again would meet the same change, so these wait for the user. */
    private static final Set<ErrorCode> FATAL = EnumSet.of(
            ErrorCode.CHANGE_NOT_REPLICABLE,
            ErrorCode.BINLOG_PURGED,
            ErrorCode.UNSUPPORTED_TYPE,
            ErrorCode.TABLE_NOT_OWNED,
            ErrorCode.UNKNOWN_COLUMN,
            ErrorCode.INVALID_PARTITION,
            ErrorCode.INVALID_REQUEST,
            ErrorCode.TOO_LARGE,
            ErrorCode.CONFLICT,
            ErrorCode.FENCED);

    private final ServiceContext services;
    private final String name;
    private final JobSpec spec;
    private final ConnectionSpec.Mysql connection;
    private final Progress progress;
    private final Requests requests = new Requests();
    private final Thread thread;
    private volatile State state = State.STARTING;
    private volatile @Nullable TarnException error;
    private volatile long commitsAtError;
    private volatile @Nullable TarnException ended;

    Runner(ServiceContext services, String name, JobSpec spec, ConnectionSpec.Mysql connection, Progress progress) {
        this.services = services;
        this.name = name;
        this.spec = spec;
        this.connection = connection;
        this.progress = progress;
        thread = Thread.ofPlatform().daemon().name("job-" + name).unstarted(this::run);
    }

    void start() {
        thread.start();
    }

    boolean runs(JobSpec otherSpec, ConnectionSpec otherConnection) {
        return ended == null && spec.equals(otherSpec) && connection.equals(otherConnection);
    }

    State state() {
        return error() == null ? state : ended == null ? State.RETRYING : State.FAILED;
    }

    /** An error counts until the job commits again. */
    @Nullable
    TarnException error() {
        return progress.commits() == commitsAtError ? error : null;
    }

    Requests requests() {
        return requests;
    }

    /** Waits for the answer to a request, which may have come too late to be heard. */
    <T> T await(CompletableFuture<T> answer) {
        var reason = ended;
        if (reason != null) {
            requests.failAll(reason);
        }
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw TarnException.from(e);
        }
    }

    /** Returns on a failure too, which the status then shows. */
    void awaitFirstCommit() {
        while (!progress.hasPosition() && error == null && ended == null) {
            LockSupport.parkNanos(RESTING_LOOK.toNanos());
        }
    }

    /** Lets the job commit what it has, unless that takes long. Nothing is committed once this returns. */
    void stop() {
        requests.stop();
        try {
            while (!thread.join(TIME_TO_COMMIT)) {
                thread.interrupt();
                fenceItself();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    /** A job that has moved is fenced by its new owner, and one without PostgreSQL cannot commit. */
    private void fenceItself() {
        try {
            services.cluster().claim(JobEndpoints.unit(name));
        } catch (TarnException unclaimed) {
            LOG.debug("Job {} kept its lease: {}", name, unclaimed.getMessage());
        }
    }

    private void run() {
        MDC.put(JobEndpoints.KIND, name);
        var reason = new TarnException(
                ErrorCode.JOB_PAUSED,
                "job '%s' was paused, edited or deleted meanwhile. Resume it if need be, and ask again."
                        .formatted(name));
        for (int failures = 0; !requests.isStopping(); ) {
            var began = Instant.now();
            try {
                scheduleSync();
                runSession();
                failures = 0;
                rest();
            } catch (Throwable thrown) { // Running out of memory in one session should not end the job unseen.
                if (requests.isStopping()) {
                    break;
                }
                var failure = TarnException.from(thrown);
                boolean hadRecovered = progress.settledAt().isAfter(began.plus(LONGEST_PAUSE));
                failures = hadRecovered ? 1 : failures + 1;
                if (failures < TRIES_BEFORE_ANSWERING && isHandOver(failure)) {
                    LOG.info("Job {} goes on from its last commit: {}", name, failure.detail());
                } else {
                    report(failure);
                }
                if (FATAL.contains(failure.code())) {
                    reason = failure;
                    break;
                }
                retryLater(failure, failures);
            }
        }
        ended = reason;
        requests.failAll(reason);
    }

    /** Writers come and go in a cluster, which is no error unless it keeps happening. */
    private static boolean isHandOver(TarnException failure) {
        return failure.code() == ErrorCode.INSTANCE_GONE || failure.code() == ErrorCode.STREAM_BROKEN;
    }

    private void runSession() {
        var stream = JobEndpoints.stream(name);
        try (var source = Source.connect(services.vertx(), connection)) {
            var warnings = PreCheck.require(source, spec, services.bus());
            var route = Route.to(services.definitions(), spec.destination());
            var open = new WriterEndpoints.Open(
                    stream, services.cluster().claim(JobEndpoints.unit(name)), spec.destination());
            try (var lake = new LakeStream(services.bus(), route, open)) {
                var job = new Workspace(name, spec, source, lake, progress, services);
                warnings.forEach(warning -> job.journal().warn(null, warning));
                state = job.readsBinlog() ? State.STREAMING : State.SNAPSHOTTING;
                if (job.readsBinlog()) {
                    new Streaming(job, requests).run();
                } else {
                    new Refreshing(job, requests).run();
                }
            }
        }
    }

    private void rest() {
        state = State.IDLE;
        while (!requests.isStopping() && !requests.arePending() && !isScheduled()) {
            LockSupport.parkNanos(RESTING_LOOK.toNanos());
        }
    }

    private void scheduleSync() {
        if (isScheduled()) {
            var _ = requests.sync();
        }
    }

    private boolean isScheduled() {
        var last = progress.syncedAt();
        return spec.schedule() != null
                && (last == null
                        || Instant.now().isAfter(last.plus(spec.schedule().duration())));
    }

    private void report(TarnException failure) {
        var earlier = error();
        commitsAtError = progress.commits();
        error = failure;
        if (earlier != null && earlier.detail().equals(failure.detail())) {
            return;
        }
        LOG.warn(
                "Job {}: {}",
                name,
                failure.getMessage(),
                failure.code() == ErrorCode.INTERNAL ? failure.getCause() : null);
        try {
            services.events()
                    .record(JobEndpoints.stream(name), Level.ERROR, null, requireNonNull(failure.getMessage()));
        } catch (RuntimeException unrecorded) {
            LOG.warn("Job {}: the error could not be recorded: {}", name, unrecorded.getMessage());
        }
    }

    private void retryLater(TarnException failure, int failures) {
        requests.failStarted(failure);
        if (failures >= TRIES_BEFORE_ANSWERING) {
            requests.failAll(failure);
        }
        var pause = FIRST_PAUSE.multipliedBy(1L << Math.min(failures - 1, 10));
        var until = Instant.now().plus(Collections.min(List.of(pause, LONGEST_PAUSE)));
        while (!requests.isStopping() && Instant.now().isBefore(until)) {
            LockSupport.parkNanos(RESTING_LOOK.toNanos());
        }
    }
}
