package io.tarn.writer.session;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.catalog.CatalogEndpoints.StreamTable;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.writer.commit.Stamp;
import io.tarn.writer.load.Load;
import io.tarn.writer.load.Loads;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.storage.MemoryBudget;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/** A stream's tables and loads from one commit to the next. Only its session's lane uses it. */
final class StreamState {
    private static final Set<ErrorCode> NOTHING_APPLIED =
            Set.of(ErrorCode.FENCED, ErrorCode.COMMIT_CONFLICT, ErrorCode.TABLE_NOT_OWNED);
    private static final Duration QUERY_GRACE = Duration.ofMinutes(2);

    private final WriterEndpoints.Open stream;
    private final Surroundings around;
    private final StreamCatalog catalog;
    private final Storage storage;
    private final Cursors cursors;
    private final Map<Integer, LakeTable> tables = new HashMap<>();
    private final Loads loads;
    private final MemoryBudget.Share memory;
    private final Drafts commitFiles;
    private final Drafts garbage;
    private long lastCommit;
    private boolean outcomeUnknown;
    /** The commits that tables have been behind since, each with when it last was so. */
    private final Map<Long, Instant> pinnedCommits = new HashMap<>();

    StreamState(WriterEndpoints.Open stream, StreamRecord record, Cursors cursors, Surroundings around) {
        this.stream = stream;
        this.around = around;
        this.cursors = cursors;
        catalog = new StreamCatalog(around.bus(), stream);
        storage = around.storage();
        memory = storage.budget().newShare();
        commitFiles = new Drafts(storage);
        garbage = new Drafts(storage);
        lastCommit = record.number();
        record.tables()
                .forEach(
                        (number, table) -> tables.put(number, new LakeTable(number, table, around, garbage::takeOver)));
        var published = record.tables().values().stream()
                .map(table -> table.metadata().property(Loads.PUBLISHED, ""))
                .collect(toSet());
        loads = new Loads(stream.stream(), stream.fence(), published, around.loads(), storage);
        loads.all().forEach(load -> table(load.table()).reserveIdsOf(load.layout()));
    }

    Loads loads() {
        return loads;
    }

    LakeTable table(int number) {
        return tables.computeIfAbsent(number, _ -> new LakeTable(number, null, around, garbage::takeOver));
    }

    void apply(Change change) {
        withinBudget(change.table(), table -> {
            table.apply(change, loads);
            return true;
        });
    }

    /** Runs work that may change how much a table buffers, and spills the largest buffers if that is too much. */
    <T> T withinBudget(int number, Function<LakeTable, T> work) {
        var table = table(number);
        long before = table.bufferedBytes();
        var result = work.apply(table);
        memory.hold(memory.held() + table.bufferedBytes() - before);
        if (memory.mustSpill()) {
            spill();
        }
        return result;
    }

    long commit(Checkpoint checkpoint, Set<UUID> loadsUnderWay) {
        long number = lastCommit + 1;
        var plan = plan(new Stamp(number, checkpoint.position()));
        var prepared = Parallel.map(
                        tables.values().stream().filter(LakeTable::hasWork).toList(), table -> table.prepare(plan))
                .stream()
                .flatMap(Optional::stream)
                .toList();
        var removed = numbersOf(LakeTable::isRemoved);
        var changed = prepared.stream().map(PreparedTable::commit).toList();
        var commit = new StreamCommit(
                stream.stream(), stream.fence(), number, checkpoint, changed, removed, numbersOf(LakeTable::isBehind));
        var committed = send(() -> catalog.commit(commit));
        lastCommit = number;
        settle(prepared, committed, loadsUnderWay);
        return number;
    }

    Optional<Integer> numberOf(TableName name) {
        return numbersOf(
                        table -> table.stored() != null && table.stored().name().equals(name))
                .stream()
                .findFirst();
    }

    Set<Integer> withOnlyUpkeep() {
        return numbersOf(LakeTable::hasOnlyUpkeep);
    }

    /** Commits a table's upkeep apart from the stream, unless the table has changes that only the stream may commit. */
    void tend(int number) {
        var table = table(number);
        if (!table.hasOnlyUpkeep()) {
            return;
        }
        var prepared = table.prepare(
                        plan(Stamp.lastOf(requireNonNull(table.stored()).metadata())))
                .orElse(null);
        var metadata = prepared == null ? null : send(() -> catalog.maintain(prepared.commit()));
        commitFiles.release();
        var written = table.committed(
                lastCommit, metadata, loads.all().stream().map(Load::id).collect(toSet()));
        outcomeUnknown = false;
        if (prepared != null) {
            storage.indexes().forget(prepared.removed());
            written.stream().filter(file -> !prepared.added().contains(file)).forEach(garbage::add);
        }
    }

    /** Whether the catalog has other metadata for some table than the session is building on. */
    boolean isOvertaken() {
        var current = loadFromCatalog().stream()
                .map(TableMetadata::metadataFileLocation)
                .collect(toSet());
        return !outcomeUnknown
                && !stored().allMatch(table -> current.contains(table.metadata().metadataFileLocation()));
    }

    void close() {
        memory.hold(0);
        tables.values().forEach(LakeTable::stopUpkeep);
        loads.stop();
        drafts().forEach(outcomeUnknown ? Drafts::release : garbage::takeOver);
        tables.clear();
        garbage.deleteAll();
    }

    private CommitPlan plan(Stamp stamp) {
        return new CommitPlan(
                stamp,
                commitFiles,
                commitsThatQueriesPin(),
                around.maintenance().heldSnapshots().or(cursors::holds));
    }

    private <T> T send(Supplier<T> commit) {
        outcomeUnknown = true;
        try {
            return commit.get();
        } catch (TarnException e) {
            outcomeUnknown = !NOTHING_APPLIED.contains(e.code());
            throw e;
        }
    }

    private void settle(List<PreparedTable> prepared, CatalogEndpoints.Committed committed, Set<UUID> loadsUnderWay) {
        var added = new HashSet<String>();
        var keptLoads = new HashSet<>(loadsUnderWay);
        for (PreparedTable table : prepared) {
            added.addAll(table.added());
            keptLoads.remove(table.published());
            storage.indexes().forget(table.removed());
        }
        commitFiles.release();
        tables.forEach((number, table) -> {
            if (table.isRemoved()) {
                storage.indexes()
                        .forgetFolder(Layout.dataFolder(
                                requireNonNull(table.stored()).metadata().location()));
            }
            var written = table.committed(lastCommit, committed.tables().get(number), keptLoads);
            written.stream().filter(file -> !added.contains(file)).forEach(garbage::add);
        });
        outcomeUnknown = false;
        memory.hold(tables.values().stream().mapToLong(LakeTable::bufferedBytes).sum());
        loads.keepOnly(keptLoads, added);
        if (!cursors.mayReadDrafts()) {
            garbage.deleteAll();
        }
        around.maintenance()
                .removeOrphansIfDue(
                        stream.stream(),
                        () -> Loads.stagedFiles(stream.stream(), around.loads()),
                        this::loadFromCatalog);
    }

    /** Frees half of what the session holds. */
    private void spill() {
        var largestFirst = tables.values().stream()
                .filter(table -> table.bufferedBytes() > 0)
                .sorted(Comparator.comparingLong(LakeTable::bufferedBytes).reversed())
                .toList();
        long left = memory.held();
        int count = 0;
        while (count < largestFirst.size() && left > memory.held() / 2) {
            left -= largestFirst.get(count++).bufferedBytes();
        }
        Parallel.forEach(largestFirst.subList(0, count), table -> table.target().flush());
        storage.metrics().spills().increment(count);
        memory.hold(left);
    }

    /** A query that began while a table was behind reads the others as of then, and must be able to finish. */
    private Set<Long> commitsThatQueriesPin() {
        var now = around.maintenance().now();
        stored().map(StreamTable::behindSince)
                .filter(Objects::nonNull)
                .forEach(commit -> pinnedCommits.put(commit, now));
        pinnedCommits.values().removeIf(last -> last.plus(QUERY_GRACE).isBefore(now));
        return Set.copyOf(pinnedCommits.keySet());
    }

    private List<TableMetadata> loadFromCatalog() {
        return catalog.load().tables().values().stream()
                .map(StreamTable::metadata)
                .toList();
    }

    private Stream<StreamTable> stored() {
        return tables.values().stream().map(LakeTable::stored).filter(Objects::nonNull);
    }

    private Stream<Drafts> drafts() {
        return Stream.concat(Stream.of(commitFiles), tables.values().stream().flatMap(LakeTable::drafts));
    }

    private Set<Integer> numbersOf(Predicate<LakeTable> test) {
        return tables.entrySet().stream()
                .filter(entry -> test.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .collect(toSet());
    }
}
