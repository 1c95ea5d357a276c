package io.tarn.writer.session;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Timer;
import io.tarn.common.batch.Field;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.common.stream.WriterEndpoints.Page;
import io.tarn.writer.load.Load;
import io.tarn.writer.maintenance.Chore;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Sequence;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.TableScan;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Orders a producer's messages. The stream's go through one lane, and the first to fail ends the session. */
public final class Session {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private final Surroundings around;
    private final Lane lane = new Lane();
    private final Sequence sequence = new Sequence();
    private final Cursors cursors;
    private final StreamCatalog catalog;
    private final StreamState state;
    private final String[] kindAndName;
    private volatile @Nullable TarnException ended;
    private volatile Instant lastCommit = Instant.now();

    /** @param table its number in the stream */
    public record Order(int table, CompletableFuture<Nothing> done) {}

    Session(WriterEndpoints.Open stream, CatalogEndpoints.StreamRecord record, Surroundings around) {
        this.around = around;
        kindAndName = stream.stream().split("/", 2);
        cursors = new Cursors();
        catalog = new StreamCatalog(around.bus(), stream);
        state = new StreamState(stream, record, cursors, around);
    }

    public CompletableFuture<Nothing> apply(WriterEndpoints.Apply apply) {
        return inOrder(apply.sequence(), () -> {
            apply.changes().forEach(state::apply);
            return Nothing.NOTHING;
        });
    }

    public CompletableFuture<Long> commit(WriterEndpoints.Commit commit) {
        lastCommit = Instant.now();
        return inOrder(
                commit.sequence(),
                timed(around.storage().metrics().commits(), () -> state.commit(commit.checkpoint(), commit.loads())));
    }

    public CompletableFuture<Page> find(WriterEndpoints.Find find) {
        var lookup = find.lookup();
        return inOrder(
                find.sequence(),
                timed(
                        around.storage().metrics().finds(),
                        () -> cursors.firstPage(
                                state.withinBudget(
                                        lookup.table(), table -> table.target().find(lookup)),
                                null)));
    }

    public CompletableFuture<Page> scan(int number) {
        return onLane(() -> new Scanned(
                        state.table(number).stored(), state.table(number).storedFields()))
                .thenApplyAsync(table -> scan(number, table), Parallel.THREADS);
    }

    public CompletableFuture<Page> nextPage(UUID cursor) {
        return cursors.nextPage(cursor);
    }

    CompletableFuture<Nothing> dropLoads() {
        return onLane(() -> {
            state.loads().keepOnly(Set.of(), Set.of());
            return Nothing.NOTHING;
        });
    }

    public CompletableFuture<List<String>> stage(WriterEndpoints.Stage stage) {
        return onLane(() -> state.withinBudget(stage.table(), table -> table.stage(stage, state.loads())));
    }

    public Load load(UUID id) {
        return state.loads().get(id);
    }

    /** The chore advances with the stream's commits, and with {@link #tend}. */
    public CompletableFuture<Order> order(TableName name, Chore chore) {
        return onLane(() -> state.numberOf(name)
                        .map(number -> new Order(number, state.table(number).order(chore))))
                .thenApply(order -> order.orElseThrow(() -> Sequence.broken(name + " was renamed or removed")));
    }

    /** Commits the table's upkeep if it can, and answers whether a chore must wait for the stream's next commit. */
    public CompletableFuture<Boolean> tend(int table) {
        return onLane(() -> {
            state.tend(table);
            return state.table(table).holdsUpAChore();
        });
    }

    /** Keeps up the tables of a producer that has made no commit since this time, as a layer whose inputs are still. */
    CompletableFuture<Nothing> tendIfQuietSince(Instant time) {
        return onLane(() -> {
            if (lastCommit.isBefore(time)) {
                state.withOnlyUpkeep().forEach(state::tend);
            }
            return Nothing.NOTHING;
        });
    }

    boolean hasEnded() {
        return ended != null;
    }

    /** Completes once nothing of the session is under way. */
    public CompletableFuture<Nothing> close() {
        return lane.run(() -> end(Sequence.broken("the session has ended")));
    }

    private record Scanned(CatalogEndpoints.@Nullable StreamTable stored, Optional<List<Field>> fields) {}

    private Page scan(int number, Scanned table) {
        var name = table.stored() == null ? null : table.stored().name();
        var current = name == null ? null : catalog.pin(name);
        if (current == null) {
            throw new TarnException(
                    ErrorCode.NOT_FOUND,
                    "the lake has no table %s. Wait for its load, or reload it."
                            .formatted(name == null ? "number " + number : name));
        }
        var metadata = current.metadata();
        var fields = table.fields().orElseGet(() -> Layout.fieldsOf(metadata.schema()));
        var snapshot = metadata.currentSnapshot();
        return cursors.firstPage(
                new TableScan(metadata, fields, around.storage()), snapshot == null ? null : snapshot.snapshotId());
    }

    private <T> CompletableFuture<T> inOrder(long number, Supplier<T> work) {
        return onLane(() -> {
            sequence.expect(number);
            return work.get();
        });
    }

    private <T> CompletableFuture<T> onLane(Supplier<T> work) {
        return lane.submit(() -> {
            MDC.put(kindAndName[0], kindAndName[kindAndName.length - 1]);
            if (ended != null) {
                throw ended;
            }
            try {
                return work.get();
            } catch (RuntimeException | Error e) {
                var failure = blame(Failures.explain(e));
                end(failure);
                throw failure;
            }
        });
    }

    /** A file is missing for good reason if another engine has compacted its table and expired the rest. */
    private TarnException blame(TarnException failure) {
        try {
            if (failure.code() == ErrorCode.STORAGE_ERROR && state.isOvertaken()) {
                return new TarnException(
                        ErrorCode.COMMIT_CONFLICT,
                        "another engine has changed a table. The stream starts again from the catalog.",
                        failure);
            }
        } catch (TarnException e) {
            failure.addSuppressed(e);
        }
        return failure;
    }

    private void end(TarnException reason) {
        if (ended == null) {
            ended = reason;
            try {
                state.close();
            } catch (RuntimeException e) {
                LOG.warn("A session's uncommitted files were not all deleted", e);
            }
        }
    }

    private static <T> Supplier<T> timed(Timer timer, Supplier<T> work) {
        return () -> requireNonNull(timer.record(work));
    }
}
