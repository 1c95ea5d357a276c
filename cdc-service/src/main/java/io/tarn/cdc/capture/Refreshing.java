package io.tarn.cdc.capture;

import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Staging;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A session that needs no binlog: each sync reads all tables in one transaction, and replaces them in one commit. */
public final class Refreshing {
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final Workspace job;
    private final Requests requests;
    private @Nullable Instant freshAt;

    public Refreshing(Workspace job, Requests requests) {
        this.job = job;
        this.requests = requests;
        freshAt = job.start().freshAt();
    }

    /** Returns when nothing more is asked for. */
    public void run() {
        Edits.apply(job);
        boolean first = true;
        while (!requests.isStopping() && (first || requests.arePending())) {
            var syncs = requests.syncs();
            var answers = requests.runTasks(job, () -> {});
            boolean incomplete = job.tables().all().stream()
                    .anyMatch(target -> target.phase() == Phase.WAITING || target.phase() == Phase.LOADING);
            if (!syncs.isEmpty() || incomplete || freshAt == null) {
                refresh();
            } else if (first || !answers.isEmpty()) {
                job.commit(null, freshAt, Set.of());
            } else {
                LockSupport.parkNanos(PAUSE.toNanos());
            }
            answers.forEach(Runnable::run);
            syncs.forEach(job::synced);
            first = false;
        }
    }

    private void refresh() {
        var tables = job.tables();
        var started = Instant.now();
        tables.all().stream()
                .filter(target -> target.phase().isActive())
                .forEach(target -> tables.put(target.waiting("each sync loads it", false)));
        var survey = Survey.plan(job, Set.of(), true).get();
        var loading = survey.accept(job, Set.of()).stream()
                .map(target -> tables.put(target.loading(new Staging(UUID.randomUUID(), null))))
                .toList();
        job.progress().show(job.start(), tables);
        try (var load = new Load(job, loading, survey::sizeOf)) {
            for (boolean isRead = false; !isRead; LockSupport.parkNanos(PAUSE.toNanos())) {
                isRead = load.isRead();
                load.check().values().stream().findFirst().ifPresent(failure -> {
                    throw failure;
                });
                if (requests.isStopping()) {
                    throw new CancellationException();
                }
            }
            load.join(0);
        }
        freshAt = started;
        job.commit(null, freshAt, Set.of());
    }
}
