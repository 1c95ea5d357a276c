package io.tarn.query.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.load.LoadStatus.State;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.state.Events;
import io.tarn.query.load.feed.Feed;
import io.tarn.query.load.feed.NotYet;
import io.tarn.query.load.feed.Position;
import io.tarn.query.load.run.Tools;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** The thread of one load, as long as its definition stays the same. A paused one only watches its lag. */
final class RunningLoad {
    private static final Logger LOG = LoggerFactory.getLogger(RunningLoad.class);
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration WAITING_PAUSE = Duration.ofSeconds(1);
    private static final Duration LONGEST_START = Duration.ofMinutes(5);

    private final Tools tools;
    private final String name;
    private final LoadSpec spec;
    private final boolean paused;
    private final Semaphore capacity;
    private final Thread thread = Thread.ofVirtual().name("load").unstarted(this::work);
    private final Semaphore wake = new Semaphore(0);
    private final CompletableFuture<Nothing> begun = new CompletableFuture<>();
    private final Request sync = new Request();
    private final Request retry = new Request();

    private volatile boolean stopped;
    private volatile State state = State.RUNNING;
    private volatile @Nullable String error;
    private volatile @Nullable Long behind;
    private volatile @Nullable Instant caughtUpAt;
    private @Nullable Session session;

    /** All who ask before the load's next turn share its answer. */
    private static final class Request {
        private final AtomicReference<@Nullable CompletableFuture<Nothing>> next = new AtomicReference<>();

        CompletableFuture<Nothing> make() {
            return requireNonNull(next.updateAndGet(open -> requireNonNullElse(open, new CompletableFuture<>())));
        }

        Optional<CompletableFuture<Nothing>> take() {
            return Optional.ofNullable(next.getAndSet(null));
        }
    }

    RunningLoad(Tools tools, String name, LoadSpec spec, boolean paused, Semaphore capacity) {
        this.tools = tools;
        this.name = name;
        this.spec = spec;
        this.paused = paused;
        this.capacity = capacity;
        thread.start();
    }

    /** Waits until no earlier run is still on its way to the target, and "now" has its meaning, or either has failed. */
    void awaitBegun() {
        begun.copy()
                .completeOnTimeout(Nothing.NOTHING, LONGEST_START.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    void stop() {
        stopped = true;
        try {
            // A library may swallow one interrupt.
            do {
                thread.interrupt();
            } while (!thread.join(FIRST_PAUSE));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void sync() {
        ask(sync);
    }

    void retryDeadLetters() {
        if (spec.deadLetters() == null) {
            throw TarnException.invalid(
                    "the load '%s' has no dead letters. Set 'on_error: dead_letter'.".formatted(name));
        }
        ask(retry);
    }

    LoadStatus status() {
        var now = paused ? State.PAUSED : state;
        var ledger = new Ledger(tools.services(), name);
        var progress = ledger.read();
        var position = progress.map(Progress::position).orElse(null);
        var since = Optional.ofNullable(caughtUpAt).or(() -> progress.map(Progress::windowEnd));
        boolean lacksNothing =
                now == State.CURRENT || now == State.DONE || (error == null && Objects.equals(behind, 0L));
        return new LoadStatus(
                now,
                error,
                progress.map(Progress::runs).orElse(0L),
                progress.map(Progress::records).orElse(0L),
                progress.map(Progress::rows).orElse(0L),
                progress.map(Progress::deadLetters).orElse(0L),
                position instanceof Position.InBucket
                        ? progress.map(Progress::objects).orElse(0L)
                        : null,
                behind,
                lacksNothing
                        ? Double.valueOf(0)
                        : since.map(Session::secondsSince).orElse(null),
                position instanceof Position.InTopic topic ? topic.next() : null,
                position instanceof Position.InTable table ? Objects.toString(table.snapshot(), null) : null,
                ledger.runs(1).stream().findFirst().orElse(null));
    }

    private void ask(Request request) {
        var answer = request.make();
        wake.release();
        if (paused || stopped) {
            throw new TarnException(ErrorCode.CONFLICT, "the load '%s' is paused. Resume it first.".formatted(name));
        }
        try {
            answer.join();
        } catch (CompletionException e) {
            throw TarnException.from(e);
        }
    }

    private void work() {
        MDC.put("load", name);
        var backOff = FIRST_PAUSE;
        while (!stopped) {
            var pause = spec.pauseBetweenRuns().orElse(paused ? LONGEST_PAUSE : Duration.ofDays(1));
            var syncing = sync.take();
            var retrying = retry.take();
            try {
                turn(retrying);
                backOff = FIRST_PAUSE;
                syncing.ifPresent(answer -> answer.complete(Nothing.NOTHING));
            } catch (Throwable failure) {
                var problem = note(failure);
                Stream.of(syncing, retrying)
                        .flatMap(Optional::stream)
                        .forEach(answer -> answer.completeExceptionally(problem));
                pause = failure instanceof NotYet ? WAITING_PAUSE : backOff;
                backOff = failure instanceof NotYet
                        ? backOff
                        : Collections.min(List.of(backOff.multipliedBy(2), LONGEST_PAUSE));
            }
            begun.complete(Nothing.NOTHING);
            rest(pause);
        }
        endSession();
        Stream.of(sync.take(), retry.take())
                .flatMap(Optional::stream)
                .forEach(answer -> answer.completeExceptionally(stopping()));
    }

    private void turn(Optional<CompletableFuture<Nothing>> retrying) throws InterruptedException {
        var session = this.session == null ? new Session(tools, name, spec) : this.session;
        this.session = session;
        if (spec.startFrom().equals(LoadSpec.NOW)) {
            session.position();
        }
        begun.complete(Nothing.NOTHING);
        if (retrying.isPresent() && !paused) {
            withCapacity(session::retryDeadLetters);
            retrying.get().complete(Nothing.NOTHING);
        }
        boolean once = spec.pauseBetweenRuns().isEmpty();
        var progress = session.progress();
        awaitPredecessor(progress);
        session.requireTarget(progress);
        if (!once || !progress.done()) {
            catchUp(session);
            if (!paused && progress.done() != once) {
                session.markDone(once);
            }
        } else {
            behind = 0L;
        }
        error = null;
        state = once ? State.DONE : State.CURRENT;
    }

    private void awaitPredecessor(Progress progress) {
        var other = spec.after();
        if (other != null
                && progress.runs() == 0
                && !progress.done()
                && new Ledger(tools.services(), other)
                        .read()
                        .filter(Progress::done)
                        .isEmpty()) {
            throw new NotYet("the load '%s' is not done yet.".formatted(other));
        }
    }

    private void catchUp(Session session) throws InterruptedException {
        Feed.Backlog backlog;
        do {
            var lookedAt = Instant.now();
            backlog = session.look();
            behind = backlog.size(session.position());
            caughtUpAt = requireNonNullElse(
                    caughtUpAt, requireNonNullElse(session.progress().windowEnd(), lookedAt));
            while (!paused && takeNext(session, backlog)) {

                behind = backlog.size(session.position());
                error = null;
                state = State.RUNNING;
            }
            if (backlog.isWhole() && backlog.size(session.position()) == 0) {
                caughtUpAt = lookedAt;
            }
        } while (!paused && !backlog.isWhole());
    }

    private boolean takeNext(Session session, Feed.Backlog backlog) throws InterruptedException {
        var delivery = backlog.next(session.position());
        if (delivery.isPresent()) {
            state = state == State.FAILED ? state : State.RUNNING;
            withCapacity(() -> session.take(delivery.get()));
        }
        return delivery.isPresent();
    }

    private void withCapacity(Runnable work) throws InterruptedException {
        capacity.acquire();
        try {
            work.run();
        } finally {
            capacity.release();
        }
    }

    private TarnException note(Throwable failure) {
        if (stopped) {
            return stopping();
        }
        if (failure instanceof NotYet waiting) {
            error = waiting.getMessage();
            state = State.WAITING;
            return waiting.asProblem();
        }
        endSession();
        var problem = TarnException.from(failure);
        var message = String.valueOf(problem.getMessage());
        if (!message.equals(error)) {
            LOG.warn("Load {} has failed. {}", name, message, problem.code() == ErrorCode.INTERNAL ? failure : null);
            Blocking.run(() -> tools.services()
                    .events()
                    .record(LoadEndpoints.unit(name).toString(), Events.Level.ERROR, null, message));
        }
        error = message;
        state = State.FAILED;
        return problem;
    }

    private TarnException stopping() {
        return new TarnException(
                ErrorCode.UNAVAILABLE, "the load '%s' was stopped or changed meanwhile. Ask again.".formatted(name));
    }

    private void endSession() {
        Optional.ofNullable(session).ifPresent(Session::close);
        session = null;
    }

    private void rest(Duration pause) {
        try {
            if (!stopped && wake.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                wake.drainPermits();
            }
        } catch (InterruptedException _) {
            // Only a stop interrupts, and the loop sees it.
        }
    }
}
