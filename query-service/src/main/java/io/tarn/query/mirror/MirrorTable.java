package io.tarn.query.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.stream.Change;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.TableShape;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table of a stream: what the last commit made of it, and what the stream has done to it since. */
final class MirrorTable {
    /** Merges keep the marks of deleted rows for ever, so a table that has this many, and mostly such, is copied without them. */
    private static final long MANY_DEAD_ROWS = Long.getLong("tarn.mirror.deadRows", 1_000_000);

    private final Workshop shop;
    private @Nullable Entry committed;
    private @Nullable TableName name;
    private @Nullable Draft draft;
    /** Whether the draft is a load that is not to be published yet. */
    private boolean adopted;

    MirrorTable(Workshop shop, @Nullable Entry committed) {
        this.shop = shop;
        this.committed = committed;
        if (committed != null) {
            name = committed.name();
            draft = new Draft(shop, name, committed.store());
        }
    }

    @Nullable
    Entry committed() {
        return committed;
    }

    /** Where rows and look-ups go. */
    Draft draft() {
        if (draft == null) {
            throw Turns.broken("a change came for a table that the mirror lacks");
        }
        return draft;
    }

    Optional<Draft> anyDraft() {
        return Optional.ofNullable(draft);
    }

    /** The draft, if the next commit is to show it. */
    Optional<Draft> dueDraft() {
        return anyDraft().filter(_ -> !adopted && name != null);
    }

    void apply(Change change, Loads loads) {
        switch (change) {
            case Change.Rows rows -> draft().add(rows.batch(), rows.operations());
            case Change.Declare declare -> alter(blueprint(declare.shape()), sameNames());
            case Change.Alter alter -> alter(blueprint(alter.shape()), alter.formerNames());
            case Change.Create create -> {
                name = create.name();
                use(shop.stores().create(name, blueprint(create.shape())));
            }
            case Change.Truncate _ ->
                use(shop.stores().create(requireNonNull(name), draft().store().blueprint()));
            case Change.Rename rename -> name = rename.name();
            case Change.MarkDropped _ -> {}
            case Change.Remove _ -> {
                use(null);
                name = null;
            }
            case Change.Freeze _ -> use(committed == null ? null : committed.store());
            case Change.Adopt adopt -> {
                var load = loads.get(adopt.load());
                name = requireNonNullElse(name, load.shownAs());
                use(load.finish());
                adopted = true;
            }
            case Change.Publish publish -> {
                name = publish.name();
                adopted = false;
            }
        }
    }

    /** What the next commit is to record, or null if the table is not there then. */
    @Nullable
    Entry next() {
        if (name == null || draft == null) {
            return null;
        }
        if (adopted) {
            return committed == null ? null : new Entry(name, committed.store(), committed.deadRows());
        }
        boolean sameStore = committed != null
                && committed.store().data().equals(draft.store().data());
        return new Entry(
                name, draft.store(), draft.deadRows() + (committed != null && sameStore ? committed.deadRows() : 0));
    }

    void shedDeadRows() {
        var entry = next();
        if (entry != null
                && dueDraft().filter(due -> due.deadRows() > 0).isPresent()
                && entry.deadRows() >= MANY_DEAD_ROWS) {
            if (2 * entry.deadRows() > shop.server().count(entry.store().data())) {
                use(draft().copyTo(
                                shop.stores().create(entry.name(), entry.store().blueprint()), sameNames()));
            }
        }
    }

    void committedAs(@Nullable Entry entry) {
        if (committed != null
                && (entry == null
                        || !entry.store().data().equals(committed.store().data()))) {
            shop.stores().discard(committed.store());
        }
        committed = entry;
        dueDraft().ifPresent(Draft::applied);
    }

    private void alter(Blueprint wanted, Map<String, String> formerNames) {
        var present = draft().store().blueprint();
        if (present.canGrowInto(wanted, formerNames)) {
            draft().grow(wanted);
            return;
        }
        var empty = shop.stores().create(requireNonNull(name), wanted);
        // Both may have had to do without a layout that does not fit.
        if (present.canGrowInto(empty.blueprint(), formerNames)) {
            shop.stores().discard(empty);
            draft().grow(empty.blueprint());
        } else {
            use(draft().copyTo(empty, formerNames));
        }
    }

    private void use(@Nullable Store store) {
        anyDraft().ifPresent(Draft::discard);
        draft = store == null ? null : new Draft(shop, requireNonNull(name), store);
        adopted = false;
    }

    private Map<String, String> sameNames() {
        return draft().store().blueprint().columns().stream().collect(toMap(Column::name, Column::name));
    }

    private Blueprint blueprint(TableShape shape) {
        return Blueprint.of(shape, shop.options());
    }
}
