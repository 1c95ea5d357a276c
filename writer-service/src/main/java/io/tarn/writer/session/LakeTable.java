package io.tarn.writer.session;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.tarn.common.batch.Field;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.TableShape;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.writer.commit.TableUpdate;
import io.tarn.writer.load.Load;
import io.tarn.writer.load.Loads;
import io.tarn.writer.maintenance.Chore;
import io.tarn.writer.maintenance.Upkeep;
import io.tarn.writer.storage.Drafts;
import io.tarn.writer.table.Layout;
import io.tarn.writer.table.TableRows;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** One table of a session: what the catalog has, and what the stream has done to it since. */
final class LakeTable {
    private static final String DROPPED = "tarn.dropped";

    private final int number;
    private final Surroundings around;
    private final Consumer<Drafts> discard;
    private final AtomicInteger lastFieldId = new AtomicInteger();
    private final Upkeep upkeep;

    private CatalogEndpoints.@Nullable StreamTable stored;
    private @Nullable Layout storedLayout;
    private @Nullable TableName name;
    private @Nullable TableRows rows;

    /** Stands in for the rows of a table that no producer has declared, so that a chore can rewrite its files. */
    private @Nullable TableRows undeclared;

    private @Nullable Adoption adoption;
    private boolean dropped;
    private boolean behind;
    private boolean touched;

    /** @param publishAs set once the next commit is to publish it */
    private record Adoption(
            UUID load, TableRows rows, @Nullable TableName publishAs) {}

    /** @param discard takes files that nothing needs any more but a look-up that is still being read */
    LakeTable(
            int number, CatalogEndpoints.@Nullable StreamTable stored, Surroundings around, Consumer<Drafts> discard) {
        this.number = number;
        this.stored = stored;
        this.around = around;
        this.discard = discard;
        upkeep = new Upkeep(around.maintenance());
        if (stored != null) {
            name = stored.name();
            dropped = stored.metadata().propertyAsBoolean(DROPPED, false);
            behind = stored.behindSince() != null;
            lastFieldId.set(stored.metadata().lastColumnId());
        }
    }

    void apply(Change change, Loads loads) {
        touched = true;
        switch (change) {
            case Change.Rows changes -> target().apply(changes.batch(), changes.operations());
            case Change.Declare declare -> declare(declare.shape());
            case Change.Create create -> create(create, loads);
            case Change.Alter alter -> alter(alter);
            case Change.Rename rename -> rename(rename.name());
            case Change.Truncate _ -> truncate();
            case Change.MarkDropped _ -> {
                dropped = true;
                behind = false;
            }
            case Change.Remove _ -> forgetAll();
            case Change.Freeze _ -> freeze();
            case Change.Adopt adopt -> adopt(loads.get(adopt.load()));
            case Change.Publish publish -> publish(publish.name());
        }
    }

    /** Where rows and look-ups go. */
    TableRows target() {
        var target = adoption == null ? rows : adoption.rows();
        if (target == null) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the lake has no table %s with the columns of its source. Another engine may have changed it: reload it."
                            .formatted(name == null ? "number " + number : name));
        }
        return target;
    }

    long bufferedBytes() {
        return adoption == null
                ? (rows == null ? 0 : rows.bufferedBytes())
                : adoption.rows().bufferedBytes();
    }

    List<String> stage(WriterEndpoints.Stage stage, Loads loads) {
        if (adoption != null && adoption.publishAs() != null) {
            throw TarnException.invalid(
                    "a load of %s is about to be published. Commit before staging another.".formatted(stage.name()));
        }
        forgetAdoption();
        var location = rows != null
                ? rows.layout().location()
                : (stored == null ? null : stored.metadata().location());
        var schema = rows != null
                ? rows.layout().schema()
                : (stored == null ? new Schema() : stored.metadata().schema());
        Supplier<Layout> fresh = () -> Layout.of(
                requireNonNullElseGet(location, () -> around.warehouse().newTableLocation(stage.name())),
                stage.shape(),
                schema.asStruct()::field,
                null,
                lastFieldId::incrementAndGet);
        return loads.stage(stage.load(), number, stage.shape(), location, fresh, lastFieldId::incrementAndGet);
    }

    /** Keeps new columns from taking the ids of a load that an earlier session staged. */
    void reserveIdsOf(Layout load) {
        lastFieldId.accumulateAndGet(load.schema().highestFieldId(), Math::max);
    }

    CatalogEndpoints.@Nullable StreamTable stored() {
        return stored;
    }

    /** As last committed or declared. */
    Optional<List<Field>> storedFields() {
        return Optional.ofNullable(storedLayout).map(layout -> layout.shape().fields());
    }

    boolean isRemoved() {
        return stored != null && name == null;
    }

    boolean isBehind() {
        return behind && name != null && (adoption == null || adoption.publishAs() == null);
    }

    boolean hasWork() {
        return !isRemoved() && (touched || (stored != null && upkeep.isDue()));
    }

    CompletableFuture<Nothing> order(Chore chore) {
        if (rows == null && undeclared == null && stored != null && chore instanceof Chore.Rewriting) {
            undeclared = newRows(Layout.asStored(stored.metadata()), stored.metadata());
        }
        return upkeep.order(chore);
    }

    /** Whether all the work that it has is upkeep, which then need not wait for the stream's next commit. */
    boolean hasOnlyUpkeep() {
        return !touched && hasWork();
    }

    boolean holdsUpAChore() {
        return touched && upkeep.isAwaited();
    }

    /** Writes all that the commit will name. Empty if the table stays as it is. */
    Optional<PreparedTable> prepare(CommitPlan plan) {
        UUID published = null;
        if (adoption != null && adoption.publishAs() != null) {
            published = adoption.load();
            name = adoption.publishAs();
            replaceRows(adoption.rows());
            adoption = null;
            behind = false;
        }
        var base = stored != null ? stored.metadata() : (rows == null ? null : TableUpdate.newTable(rows.layout()));
        if (name == null || base == null) {
            return Optional.empty();
        }
        var update = new TableUpdate(base, plan.drafts(), plan.stamp());
        if (rows != null && touched) {
            update.write(rows);
        }
        var draft = update.draft();
        draft.setProperty(DROPPED, dropped ? "true" : null);
        if (published != null) {
            draft.setProperty(Loads.PUBLISHED, published.toString());
        }
        try (var _ = MDC.putCloseable("table", name.toString())) {
            upkeep.addTo(update, tended(), plan.behindSince(), plan.held());
        }
        if (stored != null && draft.current().equals(base) && name.equals(stored.name())) {
            return Optional.empty();
        }
        var commit = new CatalogEndpoints.TableCommit(number, name, base.metadataFileLocation(), draft.current());
        return Optional.of(new PreparedTable(commit, update.added(), update.removed(), published));
    }

    /**
     * @param metadata null if the commit left the table as it was
     * @return the data files written for the commit, whether it named them or not
     */
    Set<String> committed(long commit, @Nullable TableMetadata metadata, Set<UUID> loads) {
        if (adoption != null && !loads.contains(adoption.load())) {
            forgetAdoption();
        }
        touched = false;
        var current = metadata == null && stored != null ? stored.metadata() : metadata;
        if (name == null || current == null) {
            stored = null;
            upkeep.stop();
            return Set.of();
        }
        var since = stored == null ? null : stored.behindSince();
        stored = new CatalogEndpoints.StreamTable(name, current, behind ? requireNonNullElse(since, commit - 1) : null);
        boolean changed = rows != null && rows.hasChanged();
        if (rows != null) {
            storedLayout = rows.layout();
        }
        var tended = tended();
        if (tended != null) {
            tended.committed(current);
        }
        try (var _ = MDC.putCloseable("table", name.toString())) {
            upkeep.committed(current, behind ? null : tended, changed);
        }
        return tended == null ? Set.of() : tended.drafts().release();
    }

    Stream<Drafts> drafts() {
        return Stream.of(tended(), adoption == null ? null : adoption.rows())
                .filter(Objects::nonNull)
                .map(TableRows::drafts);
    }

    void stopUpkeep() {
        upkeep.stop();
    }

    private @Nullable TableRows tended() {
        return rows == null ? undeclared : rows;
    }

    /** A shape that the stored columns cannot serve is refused only when it is used, so that a load can mend it. */
    private void declare(TableShape shape) {
        var table = stored == null ? null : stored.metadata();
        var layout = table == null ? null : Layout.over(table, shape);
        replaceRows(layout == null ? null : newRows(layout, table));
        storedLayout = layout;
    }

    private void create(Change.Create create, Loads loads) {
        if (stored != null || rows != null) {
            throw TarnException.invalid(
                    "table number %d is in use, so %s cannot have it.".formatted(number, create.name()));
        }
        var location = loads.all().stream()
                .filter(load -> load.table() == number)
                .map(load -> load.layout().location())
                .findFirst()
                .orElseGet(() -> around.warehouse().newTableLocation(create.name()));
        rows = newRows(Layout.of(location, create.shape(), _ -> null, null, lastFieldId::incrementAndGet), null);
        name = create.name();
    }

    private void alter(Change.Alter alter) {
        // Its files would bring back a column that is dropped now.
        upkeep.startAgain();
        target().alter(target().layout().altered(alter.shape(), alter.formerNames(), lastFieldId::incrementAndGet));
    }

    private void rename(TableName next) {
        name = name == null ? null : next;
        if (adoption != null && adoption.publishAs() != null) {
            adoption = new Adoption(adoption.load(), adoption.rows(), next);
        }
    }

    private void truncate() {
        var empty = newRows(target().layout(), null);
        if (adoption == null) {
            replaceRows(empty);
        } else {
            discard.accept(adoption.rows().drafts());
            adoption = new Adoption(adoption.load(), empty, adoption.publishAs());
        }
    }

    private void freeze() {
        forgetAdoption();
        replaceRows(rows == null ? null : newRows(rows.layout(), stored == null ? null : stored.metadata()));
        behind = true;
    }

    private void adopt(Load load) {
        freeze();
        var loaded = newRows(load.layout(), null);
        loaded.addStaged(load.files());
        adoption = new Adoption(load.id(), loaded, null);
    }

    private void publish(TableName as) {
        if (adoption == null) {
            throw TarnException.invalid("%s has no adopted load to publish.".formatted(as));
        }
        adoption = new Adoption(adoption.load(), adoption.rows(), as);
        dropped = false;
    }

    private void forgetAll() {
        forgetAdoption();
        replaceRows(null);
        name = null;
    }

    private void forgetAdoption() {
        if (adoption != null) {
            discard.accept(adoption.rows().drafts());
            adoption = null;
        }
    }

    private void replaceRows(@Nullable TableRows next) {
        upkeep.startAgain();
        if (rows != null) {
            discard.accept(rows.drafts());
        }
        rows = next;
        undeclared = null;
    }

    private TableRows newRows(Layout layout, @Nullable TableMetadata from) {
        return new TableRows(layout, from, lastFieldId::incrementAndGet, around.storage());
    }
}
