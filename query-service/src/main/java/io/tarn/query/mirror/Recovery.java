package io.tarn.query.mirror;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.json.Json;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.stream.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Brings ClickHouse in line with a stream's last commit, and says what it has of the stream.
 *
 * @param entries the committed tables whose rows are there
 * @param lost the numbers of the others
 * @param shown the names that have their view
 * @param version the highest that the stream has committed
 */
record Recovery(
        Map<Integer, Entry> entries, Set<Integer> lost, Set<TableName> shown, Map<UUID, Store> loads, long version) {
    static Recovery run(Server server, Ledger ledger, Owner owner, Map<String, String> state) {
        var plan = Optional.ofNullable(state.get(Plan.STATE)).map(json -> Json.read(json, Plan.class));
        plan.filter(last -> !ledger.isDone(last.id())).ifPresent(last -> {
            last.runAgain(server);
            ledger.markDone(last.id());
        });
        var made = server.madeBy(owner);
        var entries = new HashMap<Integer, Entry>();
        var lost = new HashSet<Integer>();
        state.forEach((key, json) -> {
            if (key.startsWith(MirrorEndpoints.TABLE_STATE)) {
                int number = Integer.parseInt(key.substring(MirrorEndpoints.TABLE_STATE.length()));
                var entry = Json.read(json, Entry.class);
                if (made.containsKey(entry.store().data())) {
                    entries.put(number, entry);
                } else {
                    lost.add(number);
                }
            }
        });
        var loads = new HashMap<>(ledger.loads());
        loads.values().removeIf(store -> !made.containsKey(store.data()));
        var shown = entries.values().stream()
                .map(Entry::name)
                .filter(made::containsKey)
                .collect(toSet());

        made.keySet().removeAll(shown);
        entries.values().forEach(entry -> made.remove(entry.store().data()));
        loads.values().forEach(store -> made.remove(store.data()));
        // Only now, so that nothing in the list can be a newer session's.
        ledger.confirm();
        server.inParallel(
                made.entrySet(),
                stray -> server.drop(stray.getKey(), stray.getValue().cluster()));
        return new Recovery(entries, lost, shown, loads, plan.map(Plan::version).orElse(0L));
    }
}
