package io.tarn.cdc.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.binlog.Visibility;
import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableSize;
import io.tarn.cdc.source.SourceFailure;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Staging;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables that wait for a load, and sees each load through. A load begins once the stream has caught up: the
 * definitions that the server gives then belong to the stream's position, unless the stream soon says otherwise.
 */
final class Loads implements AutoCloseable {
    private static final int MOST_FAILURES = 5;
    private static final Duration REST_WHEN_STUCK = Duration.ofSeconds(10);
    /** The table or a column is gone, or was altered after the transaction began. */
    private static final Set<Integer> SCHEMA_ERRORS = Set.of(1049, 1054, 1146, 1412);

    private final Workspace job;
    private final Tables tables;
    private final List<Load> running = new ArrayList<>();
    private final Set<SourceName> unreadable = new HashSet<>();
    private final Map<Integer, Integer> failures = new HashMap<>();
    private Set<SourceName> missingAncestors = Set.of();
    private long reconciledVersion = -1;
    private Instant restUntil = Instant.EPOCH;
    private @Nullable TarnException stuck;
    private boolean discover = true;
    private long headWhenNeeded = -1;
    private @Nullable Position surveyFrom;
    private @Nullable CompletableFuture<Survey> survey;

    Loads(Workspace job) {
        this.job = job;
        tables = job.tables();
    }

    /** Takes up the loads of the last session. */
    void resume() {
        var sizes = new HashMap<String, Map<SourceName, TableSize>>();
        var byStart = tables.in(Phase.LOADING).stream()
                .collect(Collectors.groupingBy(target ->
                        Optional.ofNullable(requireNonNull(target.staging()).from())));
        byStart.forEach((from, targets) -> {
            if (from.isPresent()
                    && from.get().server().equals(job.source().server().identity())) {
                running.add(new Load(
                        job,
                        targets,
                        table -> sizes.computeIfAbsent(table.database(), new SchemaReader(job.source())::sizes)
                                .getOrDefault(table, TableSize.UNKNOWN)));
            } else {
                targets.forEach(target -> job.lifecycle().reload(target, "the source is another server", false));
            }
        });
    }

    /** Forgets what was asked of the server, and looks for tables anew. */
    void startOver() {
        survey = null;
        headWhenNeeded = -1;
        discover = true;
        job.setKnowsAllTables(false);
    }

    /** Whether every table is current. Call {@link #advance} first. */
    boolean areSettled() {
        return running.isEmpty() && survey == null && !needsSurvey();
    }

    /** Whether {@link #advance} would leave the tables as they are. */
    boolean areIdle() {
        return reconciledVersion == tables.version() && areSettled();
    }

    /** Says once, each time it happens, that a table's loads keep being spoiled. */
    Optional<TarnException> takeProblem() {
        var problem = Optional.ofNullable(stuck);
        stuck = null;
        return problem;
    }

    Set<UUID> underWay() {
        return running.stream()
                .flatMap(load -> load.targets().stream())
                .map(target -> requireNonNull(target.staging()).id())
                .collect(toSet());
    }

    /** Takes what steps it can, between two transactions. Returns whether they should be committed at once. */
    boolean advance(BinlogReader stream) {
        boolean moved = false;
        for (var load : List.copyOf(running)) {
            boolean isRead = load.isRead();
            load.check().forEach(this::retry);
            if (isRead && stream.mark() >= load.readBefore()) {
                load.join(stream.mark());
                countRestarts(load);
                running.remove(load);
                moved = true;
            }
        }
        if (survey == null) {
            beginSurvey(stream);
        } else if (survey.isDone() && stream.mark() >= survey.join().takenBefore()) {
            accept(survey.join());
            survey = null;
            moved = true;
        }
        return moved;
    }

    @Override
    public void close() {
        running.forEach(Load::close);
    }

    private boolean needsSurvey() {
        if (reconciledVersion != tables.version()) {
            missingAncestors = CascadeNeeds.reconcile(job);
            reconciledVersion = tables.version();
        }
        unreadable.removeAll(job.lifecycle().disturbed());
        return discover
                || !unreadable.containsAll(missingAncestors)
                || !tables.in(Phase.WAITING).isEmpty();
    }

    private void beginSurvey(BinlogReader stream) {
        if (Instant.now().isBefore(restUntil)) {
            return;
        }
        if (!needsSurvey()) {
            job.lifecycle().disturbed().clear();
            return;
        }
        if (headWhenNeeded < 0) {
            headWhenNeeded = Position.head(job.source()).mark();
        }
        if (stream.mark() >= headWhenNeeded) {
            headWhenNeeded = -1;
            job.lifecycle().disturbed().clear();
            var from = stream.position();
            var plan = Survey.plan(job, missingAncestors, discover);
            surveyFrom = from;
            survey = CompletableFuture.supplyAsync(
                    () -> {
                        Visibility.await(job.source(), from);
                        return plan.get();
                    },
                    Thread::startVirtualThread);
        }
    }

    private void accept(Survey found) {
        var disturbed = Set.copyOf(job.lifecycle().disturbed());
        var ready = found.accept(job, disturbed);
        job.lifecycle().disturbed().clear();
        discover &= found.asked().stream().anyMatch(disturbed::contains);
        job.setKnowsAllTables(job.knowsAllTables() || !discover);
        for (var ancestor : CascadeNeeds.reconcile(job)) {
            if (found.asked().contains(ancestor) && !disturbed.contains(ancestor) && unreadable.add(ancestor)) {
                job.journal()
                        .warn(
                                ancestor,
                                "Foreign keys refer to this table, which is missing or cannot be read. Grant SELECT on it, or each change to it reloads its children.");
            }
        }
        if (!job.hasWholeTables()) {
            ready.forEach(job.lifecycle()::startEmpty);
        } else if (!ready.isEmpty()) {
            var loading = ready.stream()
                    .map(target -> tables.put(target.loading(new Staging(UUID.randomUUID(), surveyFrom))))
                    .toList();
            running.add(new Load(job, loading, found::sizeOf));
        }
    }

    /** The source is spared from being read without a break, and those who wait for the table hear why. */
    private void countRestarts(Load load) {
        for (var loaded : load.targets()) {
            var target = tables.find(loaded.id())
                    .filter(now -> now.phase() == Phase.WAITING)
                    .orElse(null);
            if (target == null) {
                failures.remove(loaded.id());
            } else if (target.exact() && failures.merge(target.id(), 1, Integer::sum) > MOST_FAILURES) {
                var detail =
                        "table %s is spoiled during each of its loads: %s. Tarn keeps trying. Remove the cause, or exclude the table."
                                .formatted(target.source(), target.reason());
                job.journal().warn(target.source(), detail);
                stuck = new TarnException(ErrorCode.CHANGE_NOT_REPLICABLE, detail);
                restUntil = Instant.now().plus(REST_WHEN_STUCK);
            }
        }
    }

    /** DDL that the stream has yet to reach can make a read fail in any way, so the table is described again. */
    private void retry(Target target, RuntimeException failure) {
        boolean maybeDdl =
                SCHEMA_ERRORS.contains(SourceFailure.errorNumber(failure)) || !(failure instanceof TarnException);
        if (!maybeDdl || failures.merge(target.id(), 1, Integer::sum) > MOST_FAILURES) {
            throw failure;
        }
        job.lifecycle().reload(target, "its load failed: " + failure.getMessage(), false);
    }
}
