package io.tarn.cdc.capture;

import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.TarnException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** What other threads ask of a job. Syncs outlast a session that fails, and are answered by a later one. */
public final class Requests {
    private record Task<T>(Function<Workspace, T> work, CompletableFuture<T> answer) {
        /** Returns what to do once the work is committed. */
        Runnable run(Workspace job) {
            try {
                var result = work.apply(job);
                return () -> answer.complete(result);
            } catch (TarnException refusal) {
                return () -> answer.completeExceptionally(refusal);
            }
        }
    }

    private final Queue<CompletableFuture<Nothing>> syncs = new ConcurrentLinkedQueue<>();
    private final Queue<Task<?>> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Task<?>> started = new ConcurrentLinkedQueue<>();
    private final AtomicInteger holds = new AtomicInteger();
    private volatile boolean stopping;

    /** Completes when the lake holds all that the source has now. */
    public CompletableFuture<Nothing> sync() {
        var answer = new CompletableFuture<Nothing>();
        syncs.add(answer);
        var _ = answer.whenComplete((_, _) -> syncs.removeIf(CompletableFuture::isDone));
        return answer;
    }

    /** Runs on the session's thread between two transactions, and completes with the next commit. */
    public <T> CompletableFuture<T> run(Function<Workspace, T> work) {
        var task = new Task<>(work, new CompletableFuture<>());
        tasks.add(task);
        return task.answer;
    }

    /** Keeps a job with a schedule from resting while the work runs. */
    public <T> T holdingSession(Supplier<T> work) {
        holds.incrementAndGet();
        try {
            return work.get();
        } finally {
            holds.decrementAndGet();
        }
    }

    public boolean arePending() {
        return !syncs.isEmpty() || !tasks.isEmpty() || holds.get() > 0;
    }

    public void stop() {
        stopping = true;
    }

    public boolean isStopping() {
        return stopping;
    }

    /** The work of tasks that ran was lost with their session. */
    public void failStarted(TarnException reason) {
        for (var task = started.poll(); task != null; task = started.poll()) {
            task.answer.completeExceptionally(reason);
        }
    }

    public void failAll(TarnException reason) {
        syncs.forEach(sync -> sync.completeExceptionally(reason));
        for (var task = tasks.poll(); task != null; task = tasks.poll()) {
            task.answer.completeExceptionally(reason);
        }
        failStarted(reason);
    }

    List<CompletableFuture<Nothing>> syncs() {
        return List.copyOf(syncs);
    }

    /** Returns the answers, to be given after a commit. */
    List<Runnable> runTasks(Workspace job, Runnable beforeEach) {
        started.removeIf(task -> task.answer.isDone());
        var answers = new ArrayList<Runnable>();
        for (var task = tasks.poll(); task != null; task = tasks.poll()) {
            started.add(task);
            beforeEach.run();
            answers.add(task.run(job));
        }
        return answers;
    }
}
