package io.tarn.query.mirror;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.json.Json;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.query.MirrorEndpoints.Action;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A stream's tables in one session, and its commits. One thread uses it at a time. */
final class StreamState {
    private static final long MOST_HELD_BYTES = 24 << 20;

    private final ServiceContext services;
    private final WriterEndpoints.Open stream;
    private final Workshop shop;
    private final Ledger ledger;
    private final Loads loads;
    private final Map<Integer, MirrorTable> tables = new HashMap<>();
    private final Map<Integer, Store> committedStores = new ConcurrentHashMap<>();
    private final Set<Integer> touched = new HashSet<>();
    private final Set<Integer> lost;
    private final Set<TableName> shown;
    private long number;
    private long heldBytes;
    /** Whether a plan may have been committed that still needs its pending tables. */
    private boolean committing;

    StreamState(
            ServiceContext services,
            WriterEndpoints.Open stream,
            Workshop shop,
            Ledger ledger,
            Recovery found,
            long lastCommit) {
        this.services = services;
        this.stream = stream;
        this.shop = shop;
        this.ledger = ledger;
        number = lastCommit;
        loads = new Loads(shop, ledger, found.loads());
        lost = new HashSet<>(found.lost());
        shown = new HashSet<>(found.shown());
        found.entries().forEach((table, entry) -> {
            tables.put(table, new MirrorTable(shop, entry));
            committedStores.put(table, entry.store());
            touched.add(table);
        });
    }

    /** Any thread may use them. */
    Loads loads() {
        return loads;
    }

    /** Any thread may ask. */
    Optional<Store> committedStore(int table) {
        return Optional.ofNullable(committedStores.get(table));
    }

    MirrorTable table(int table) {
        return tables.computeIfAbsent(table, _ -> new MirrorTable(shop, null));
    }

    void apply(Change change) {
        touched.add(change.table());
        table(change.table()).apply(change, loads);
        heldBytes += change instanceof Change.Rows rows ? rows.batch().byteSize() : 0;
        if (heldBytes >= MOST_HELD_BYTES) {
            sendHeld();
        }
    }

    long commit(Checkpoint checkpoint, Set<UUID> loadsUnderWay) {
        sendHeld();
        touched.forEach(table -> table(table).shedDeadRows());
        var next = new HashMap<Integer, Entry>();
        touched.forEach(table -> Optional.ofNullable(table(table).next()).ifPresent(entry -> next.put(table, entry)));
        var plan = plan(next);

        committing = true;
        record(checkpoint, next, plan);
        if (!plan.steps().isEmpty()) {
            plan.run(shop.server());
            ledger.markDone(plan.id());
        }
        committing = false;

        settle(next);
        loads.keepOnly(loadsUnderWay);
        shop.stores().sweep(this::storesInUse);
        return number;
    }

    /** Drops the pending tables. The next session does it if this cannot. */
    void close() {
        if (!committing) {
            tables.values().forEach(table -> table.anyDraft().ifPresent(Draft::discard));
            shop.stores()
                    .sweep(() -> Stream.concat(committedStores.values().stream(), loads.stores())
                            .map(Store::data)
                            .collect(toSet()));
        }
    }

    private void sendHeld() {
        touched.forEach(table ->
                table(table).anyDraft().ifPresent(draft -> draft.inserts().send()));
        heldBytes = 0;
    }

    private Plan plan(Map<Integer, Entry> next) {
        var names = next.values().stream().map(Entry::name).collect(toSet());
        var actions = Names.claim(
                services,
                shop.server(),
                stream.stream(),
                shop.options(),
                names.stream().filter(name -> !shown.contains(name)).collect(toSet()));
        var steps = new ArrayList<Plan.Step>();
        for (int table : touched) {
            var before = table(table).committed();
            if (before != null && shown.contains(before.name()) && !names.contains(before.name())) {
                steps.add(new Plan.Step(
                        null,
                        null,
                        List.of("DROP VIEW IF EXISTS " + Quote.name(before.name())
                                + NewTable.onCluster(before.store().cluster()))));
            }
            var after = next.get(table);
            var statements =
                    after == null ? List.<String>of() : statements(table(table), after, actions.get(after.name()));
            if (after != null && !statements.isEmpty()) {
                steps.add(new Plan.Step(after.store().data(), after.store().cluster(), statements));
            }
        }
        return new Plan(UUID.randomUUID(), shop.versions().get(), steps);
    }

    /** @param action null if the name has a view of this stream's */
    private List<String> statements(MirrorTable table, Entry after, @Nullable Action action) {
        var before = table.committed();
        var statements = new ArrayList<>(table.dueDraft().map(Draft::statements).orElse(List.of()));
        if (action == Action.STOP) {
            throw MirrorEndpoints.taken(after.name().toString());
        }
        if (action == Action.KEEP) {
            var kept = new KeptTable(after.name());
            if (before == null) {
                kept.copyInto(after.store(), shop);
            }
            statements.add(kept.moveAside(after.store().cluster()));
        }
        if (action != null
                || before == null
                || !before.name().equals(after.name())
                || !before.store().equals(after.store())) {
            shop.stores().createDatabase(after.name().namespace(), after.store().cluster());
            statements.add(after.store().view(after.name(), shop.owner()));
        }
        return statements;
    }

    private void record(Checkpoint checkpoint, Map<Integer, Entry> next, Plan plan) {
        var changed = new HashMap<>(checkpoint.changedState());
        var removed = new HashSet<>(checkpoint.removedState());
        lost.forEach(table -> removed.add(MirrorEndpoints.TABLE_STATE + table));
        for (int table : touched) {
            var entry = next.get(table);
            if (entry == null) {
                removed.add(MirrorEndpoints.TABLE_STATE + table);
            } else if (!entry.equals(table(table).committed())) {
                changed.put(MirrorEndpoints.TABLE_STATE + table, Json.write(entry));
            }
        }
        if (!plan.steps().isEmpty()) {
            changed.put(Plan.STATE, Json.write(plan));
        }
        removed.removeAll(changed.keySet());
        var whole = new Checkpoint(checkpoint.position(), changed, removed);
        services.bus()
                .call(
                        CatalogEndpoints.COMMIT,
                        new CatalogEndpoints.StreamCommit(
                                stream.stream(), stream.fence(), number + 1, whole, List.of(), Set.of(), Set.of()));
        number++;
    }

    private void settle(Map<Integer, Entry> next) {
        for (int table : touched) {
            Optional.ofNullable(table(table).committed()).map(Entry::name).ifPresent(shown::remove);
            committedStores.compute(
                    table,
                    (_, _) -> Optional.ofNullable(next.get(table))
                            .map(Entry::store)
                            .orElse(null));
        }
        next.values().forEach(entry -> shown.add(entry.name()));
        var settled = touched.stream().collect(toMap(Function.identity(), this::table));
        touched.clear();
        lost.clear();
        shop.server().inParallel(settled.entrySet(), table -> table.getValue().committedAs(next.get(table.getKey())));
    }

    private Set<TableName> storesInUse() {
        var drafts = tables.values().stream()
                .flatMap(table -> table.anyDraft().stream())
                .map(Draft::store);
        return Stream.of(drafts, committedStores.values().stream(), loads.stores())
                .flatMap(Function.identity())
                .map(Store::data)
                .collect(toSet());
    }
}
