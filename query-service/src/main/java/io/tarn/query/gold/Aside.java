package io.tarn.query.gold;

import static java.util.stream.Collectors.joining;

import io.tarn.common.cluster.Cluster;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Layer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The table in which a gold table's next state is built, and the one that holds its last state after a swap.
 *
 * <p>They are named after this instance, and a new owner first drops those of others. That fences off an earlier
 * owner: either it learns that it is none before it swaps, or the table that it would swap in is gone.
 */
final class Aside {
    private final String layer;
    private final String table;
    private final ClickHouse clickHouse;

    private final Cluster cluster;
    private final String suffix;
    private boolean droppedOthers;
    private String next;
    private String last;
    private boolean hasLeftover = true;

    /** Present while {@link #next} is a copy of the table. */
    private @Nullable Copy copy;

    /**
     * @param content of the table that it is a copy of
     * @param groups the condition for those that it lacks
     * @param lacking the partitions that were dropped from it
     * @param shared those of them that hold other groups too
     */
    private record Copy(String content, String groups, Set<String> lacking, Set<String> shared) {}

    Aside(Layer layer, ServiceContext services, ClickHouse clickHouse) {
        cluster = services.cluster();
        suffix = " @" + services.bus().instance();
        this.layer = layer.name();
        this.clickHouse = clickHouse;
        table = Quote.name(layer.table());
        next = Quote.name(new TableName(GoldTables.ASIDE, layer.name() + suffix));
        last = Quote.name(new TableName(GoldTables.ASIDE, "other " + layer.name() + suffix));
    }

    /** Those of any instance. One that was killed leaves its own behind. */
    static List<TableName> allOf(String layer, ClickHouse clickHouse) {
        return clickHouse
                .rows(
                        "SELECT name FROM system.tables WHERE database = %s AND splitByString(' @', name)[1] IN (%s, %s, %s)"
                                .formatted(
                                        Quote.text(GoldTables.ASIDE),
                                        Quote.text(layer),
                                        Quote.text("other " + layer),
                                        Quote.text("states " + layer)))
                .stream()
                .map(row -> new TableName(GoldTables.ASIDE, row.get(0).asText()))
                .toList();
    }

    /** A name that no table has had. The next owner drops it, even if that is this instance after a restart. */
    String newTableForStates() {
        return Quote.name(new TableName(GoldTables.ASIDE, "states %s @%s".formatted(layer, UUID.randomUUID())));
    }

    /** The table's name, for the caller to fill. */
    String take() {
        if (!droppedOthers) {
            dropThoseOfOthers();
        }
        hasLeftover = true;
        copy = null;
        return next;
    }

    /**
     * Makes it a copy of the table that lacks these groups, unless it is one. Whole partitions are left out.
     *
     * @return the condition for the other rows that it lacks, if there are any
     */
    Optional<String> copyWithout(String groups, String content) {
        var made = copy != null && copy.content().equals(content) ? copy : null;
        if (made == null || !made.groups().equals(groups)) {
            take();
            made = drop(groups, made == null ? cloned(content) : made);
            copy = made;
        }
        return made.shared().isEmpty()
                ? Optional.empty()
                : Optional.of("%s AND NOT ifNull(%s, 0)".formatted(within(made.shared()), groups));
    }

    /** For a table that does not exist yet. */
    void moveIn() {
        cluster.confirm(LayerEndpoints.unit(layer));
        run("RENAME TABLE %s TO %s".formatted(next, table));
    }

    void swapIn() {
        cluster.confirm(LayerEndpoints.unit(layer));
        run("EXCHANGE TABLES %s AND %s".formatted(next, table));
        var free = last;
        last = next;
        next = free;
    }

    /** The last state outlives the swap, so that queries that have just looked it up still find it. */
    void tidy() {
        if (hasLeftover) {
            run("DROP TABLE IF EXISTS " + last + (copy == null ? ", " + next : ""));
            hasLeftover = false;
        }
    }

    /** The next {@link #tidy} drops the copy too. */
    void giveUpCopy() {
        if (copy != null) {
            take();
        }
    }

    void run(String statement) {
        clickHouse.execute(statement, replacingEarlier(new HashMap<>()));
    }

    /** ClickHouse goes on with a write whose client has died. The next statement under the same id ends it. */
    Map<String, String> replacingEarlier(Map<String, String> options) {
        options.put("query_id", "tarn-layer-" + layer);
        options.put("replace_running_query", "1");
        return options;
    }

    private void dropThoseOfOthers() {
        cluster.confirm(LayerEndpoints.unit(layer));
        allOf(layer, clickHouse).stream()
                .filter(name -> !name.table().endsWith(suffix))
                .forEach(name -> run("DROP TABLE IF EXISTS " + Quote.name(name)));
        droppedOthers = true;
    }

    /** A clone shares the table's files, so the partitions that it keeps cost nothing. */
    private Copy cloned(String content) {
        run("CREATE OR REPLACE TABLE %s CLONE AS %s".formatted(next, table));
        return new Copy(content, "0", Set.of(), Set.of());
    }

    private Copy drop(String groups, Copy from) {
        var lacking = new TreeSet<String>();
        var shared = new TreeSet<String>();
        var orLacking = from.lacking().isEmpty() ? "" : " OR " + within(from.lacking());
        var partitions = clickHouse.rows("""
                SELECT _partition_id, min(ifNull(%1$s, 0)) FROM %2$s
                WHERE _partition_id IN (SELECT _partition_id FROM %2$s WHERE %1$s)%3$s GROUP BY _partition_id""".formatted(groups, table, orLacking));
        for (var row : partitions) {
            lacking.add(row.get(0).asText());
            if (!row.get(1).asBoolean()) {
                shared.add(row.get(0).asText());
            }
        }
        var drops = lacking.stream()
                .filter(partition -> !from.lacking().contains(partition))
                .map(partition -> "DROP PARTITION ID " + Quote.text(partition))
                .toList();
        if (!drops.isEmpty()) {
            run("ALTER TABLE %s %s".formatted(next, String.join(", ", drops)));
        }
        return new Copy(from.content(), groups, lacking, shared);
    }

    private static String within(Set<String> partitions) {
        return partitions.stream().map(Quote::text).collect(joining(", ", "_partition_id IN (", ")"));
    }
}
