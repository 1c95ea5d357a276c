package io.tarn.cdc.verify;

import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.binlog.Visibility;
import io.tarn.cdc.capture.Workspace;
import io.tarn.cdc.rows.Outbox;
import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableSize;
import io.tarn.cdc.snapshot.TableRead;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.verify.Comparison.Side;
import io.tarn.common.batch.Batch;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.Verification;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Compares a job's lake tables with their source while both are being written, and mends them on request. */
public final class Verifier {
    private static final int MOST_TRIES = 4;

    /** The running job. Both calls wait. */
    public interface Session {
        void sync();

        <T> T run(Function<Workspace, T> work);
    }

    private record Start(
            Workspace job,
            Map<Integer, Comparison> comparisons,
            Map<SourceName, String> mismatches,
            Outbox.Watcher watcher,
            boolean complete) {}

    private interface RowConsumer {
        void accept(Comparison comparison, Side side, Batch rows);
    }

    private final Session session;
    private final boolean streams;
    private final boolean repair;
    private final Path folder;

    private Verifier(Session session, boolean streams, boolean repair, Path folder) {
        this.session = session;
        this.streams = streams;
        this.repair = repair;
        this.folder = folder;
    }

    /** @param scratch a folder for temporary files, which the caller removes */
    public static Verification verify(String job, JobSpec spec, boolean repair, Session session, Path scratch) {
        if (!spec.takesSnapshots() || spec.mode() == JobSpec.Mode.APPEND) {
            throw TarnException.invalid(
                    "job '%s' is in the mode %s, so its tables are not copies of the source's. Only copies can be verified."
                            .formatted(job, Json.write(spec.mode())));
        }
        for (int tries = 1; ; tries++) {
            var folder = scratch.resolve("try-" + tries);
            try {
                return new Verifier(session, spec.mode() != JobSpec.Mode.FULL_REFRESH, repair, folder).run();
            } catch (TarnException failure) {
                if (tries == MOST_TRIES || failure.code() == ErrorCode.JOB_PAUSED) {
                    throw failure;
                }
            }
        }
    }

    private Verification run() {
        var structures = Structures.read(session.run(job -> job));
        catchUp();
        var start = session.run(job -> watch(job, structures));
        try {
            var job = start.job;
            if (!start.mismatches.isEmpty() && !structures.equals(Structures.read(job))) {
                throw disturbed();
            }
            var all = List.copyOf(start.comparisons.values());
            if (streams) {
                Visibility.await(job.source(), Position.head(job.source()));
            }
            read(start, all, Comparison::add);
            var differing = all.stream().filter(Comparison::findDifferences).toList();
            if (!differing.isEmpty()) {
                read(start, differing, Comparison::collect);
            }
            boolean equal = differing.isEmpty() && start.mismatches.isEmpty();
            if (repair && !equal) {
                session.run(current -> mend(start, current, differing));
                catchUp();
            }
            var tables = new TreeMap<String, Verification.Table>();
            all.forEach(
                    comparison -> tables.put(job.selection().label(comparison.target.source()), comparison.result()));
            start.mismatches.forEach((table, problem) ->
                    tables.put(job.selection().label(table), new Verification.Table(0, 0, 0, List.of(), problem)));
            return new Verification(equal, repair && !equal, tables);
        } finally {
            start.job.outbox().watchers().remove(start.watcher);
        }
    }

    private Start watch(Workspace job, Structures structures) {
        var mismatches = structures.mismatches(job);
        var comparisons = new HashMap<Integer, Comparison>();
        var sizes = new HashMap<SourceName, TableSize>();
        job.selection().databases().forEach(database -> sizes.putAll(new SchemaReader(job.source()).sizes(database)));
        var visible = job.tables().selected();
        visible.stream()
                .filter(target -> target.phase() == Phase.CURRENT && !mismatches.containsKey(target.source()))
                .forEach(target -> comparisons.put(
                        target.id(),
                        new Comparison(
                                target,
                                job.tables().projection(target),
                                sizes.getOrDefault(target.source(), TableSize.UNKNOWN),
                                folder.resolve(Integer.toString(target.id())))));
        Outbox.Watcher watcher = change ->
                Optional.ofNullable(comparisons.get(change.table())).ifPresent(comparison -> comparison.see(change));
        job.outbox().flush();
        job.outbox().watchers().add(watcher);
        return new Start(
                job,
                comparisons,
                mismatches,
                watcher,
                visible.stream().allMatch(target -> target.phase() == Phase.CURRENT));
    }

    /** Reads both sides at once, and then lets the stream pass the moment of the reads. */
    private void read(Start start, List<Comparison> comparisons, RowConsumer consumer) {
        var job = start.job;
        var reads = comparisons.stream()
                .map(comparison -> new TableRead(
                        comparison.projection,
                        comparison.size,
                        TableRead.to(rows -> consumer.accept(comparison, Side.SOURCE, rows))))
                .toList();
        try (var snapshot = job.newSnapshot()) {
            reads.forEach(snapshot::addInRanges);
            var done = snapshot.start();
            comparisons.forEach(comparison ->
                    job.lake().scan(comparison.target.id(), rows -> consumer.accept(comparison, Side.LAKE, rows)));
            done.join();
        }
        catchUp();
        session.run(current -> checkUndisturbed(start, current));
        reads.stream()
                .map(TableRead::failure)
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(failure -> {
                    throw TarnException.from(failure);
                });
    }

    private Nothing mend(Start start, Workspace job, List<Comparison> differing) {
        checkUndisturbed(start, job);
        differing.forEach(comparison -> comparison.mend(job));
        start.mismatches
                .keySet()
                .forEach(table -> job.lifecycle().describeAnew(table, "verify found other columns in the source"));
        return Nothing.NOTHING;
    }

    private static Nothing checkUndisturbed(Start start, Workspace current) {
        current.outbox().flush();
        if (current != start.job
                || !start.complete
                || start.comparisons.values().stream().anyMatch(Comparison::isOutdated)) {
            throw disturbed();
        }
        return Nothing.NOTHING;
    }

    private static TarnException disturbed() {
        return new TarnException(
                ErrorCode.CONFLICT,
                "tables were altered, loaded again or mostly rewritten while they were compared. Verify again at a quieter time.");
    }

    private void catchUp() {
        if (streams) {
            session.sync();
        }
    }
}
