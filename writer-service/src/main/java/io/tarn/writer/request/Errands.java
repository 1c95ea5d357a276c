package io.tarn.writer.request;

import io.tarn.common.bus.Bus;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.writer.maintenance.Chore;
import io.tarn.writer.session.Sessions;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Sees a chore through: in the session of the table's stream, or in one of its own if that stream is at rest. */
record Errands(Sessions sessions, Bus bus) {
    private static final Duration LOOK_EVERY = Duration.ofMillis(20);

    void run(String stream, TableName table, Chore chore) {
        var running = sessions.running(stream);
        var session = running.orElseGet(() -> sessions.forUpkeep(stream));
        try {
            var order = session.order(table, chore).join();
            Future<?> commit = Future.succeededFuture();
            while (!order.done().isDone()) {
                if (session.tend(order.table()).join() && commit.isComplete()) {
                    if (commit.failed() && isAtRest(commit.cause())) {
                        // The job ended without closing it, so its changes will never be committed.
                        session.close().join();
                    }
                    commit = sync(stream);
                }
                LockSupport.parkNanos(order.done().isDone() ? 0 : LOOK_EVERY.toNanos());
            }
            order.done().join();
        } finally {
            if (running.isEmpty()) {
                session.close().join();
            }
        }
    }

    /** Waits until a job that is not paused has all that its source has now. */
    void catchUp(String stream) {
        try {
            sync(stream).await();
        } catch (TarnException failure) {
            if (!isAtRest(failure)) {
                throw failure;
            }
        }
    }

    private static boolean isAtRest(Throwable refusal) {
        return Set.of(ErrorCode.JOB_PAUSED, ErrorCode.NOT_FOUND)
                .contains(TarnException.from(refusal).code());
    }

    /** A layer needs no asking, since it commits as soon as it has applied its changes. */
    private Future<?> sync(String stream) {
        var jobs = JobEndpoints.stream("");
        return stream.startsWith(jobs)
                ? bus.request(JobEndpoints.SYNC, stream.substring(jobs.length()))
                : Future.succeededFuture();
    }
}
