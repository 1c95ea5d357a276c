package io.tarn.query.mirror;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a session's tables in ClickHouse, and remembers those that it has given up. */
final class Stores {
    private static final int LONGEST_HINT = 100;

    private final Server server;
    private final Owner owner;
    private final BiConsumer<TableName, String> warnings;
    private final Set<String> databases = ConcurrentHashMap.newKeySet();
    private final Map<TableName, Optional<String>> discarded = new ConcurrentHashMap<>();

    Stores(Server server, Owner owner, BiConsumer<TableName, String> warnings) {
        this.server = server;
        this.owner = owner;
        this.warnings = warnings;
    }

    /** A column that the layout names may have been renamed or dropped, which should not stop the job. */
    Store create(TableName shownAs, Blueprint blueprint) {
        var name = newName(shownAs, "");
        var cluster = blueprint.layout().onCluster();
        createDatabase(name.namespace(), cluster);
        try {
            server.execute(blueprint.data(name).statement() + owner.comment(cluster));
            return new Store(name, blueprint, false);
        } catch (TarnException refused) {
            if (refused.code() != ErrorCode.UNKNOWN_COLUMN || blueprint.equals(blueprint.withoutExpressions())) {
                throw refused;
            }
            warnings.accept(
                    shownAs,
                    "Its 'create' names a column that it lacks, so it is sorted by its key and has no partitions or TTL. Edit the job.");
            return create(shownAs, blueprint.withoutExpressions());
        }
    }

    TableName createPending(TableName shownAs, Blueprint blueprint) {
        var name = newName(shownAs, "_pending");
        createDatabase(name.namespace(), blueprint.layout().onCluster());
        server.execute(blueprint.pending(name).statement() + owner.comment(null));
        return name;
    }

    /** A user who may not create databases is refused even for one that exists. */
    void createDatabase(String name, @Nullable String cluster) {
        if (!databases.contains(name)) {
            if (cluster != null
                    || server.rows("SELECT 1 FROM system.databases WHERE name = " + Quote.text(name))
                            .isEmpty()) {
                server.execute(NewTable.database(name, cluster));
            }
            databases.add(name);
        }
    }

    void discard(Store store) {
        discarded.put(store.data(), Optional.ofNullable(store.cluster()));
    }

    void discardPending(TableName pending) {
        discarded.put(pending, Optional.empty());
    }

    /** Drops what was discarded, unless something else has it. */
    void sweep(Supplier<Set<TableName>> inUse) {
        var gone = new HashMap<>(discarded);
        if (!gone.isEmpty()) {
            discarded.keySet().removeAll(gone.keySet());
            gone.keySet().removeAll(inUse.get());
            server.inParallel(
                    gone.entrySet(),
                    table -> server.drop(table.getKey(), table.getValue().orElse(null)));
        }
    }

    static String randomSuffix() {
        return HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong(), 12);
    }

    /** In the same database, so that a grant on that covers all. */
    private static TableName newName(TableName shownAs, String purpose) {
        var hint = shownAs.table().substring(0, Math.min(shownAs.table().length(), LONGEST_HINT));
        return new TableName(shownAs.namespace(), "_tarn_" + hint + purpose + "_" + randomSuffix());
    }
}
