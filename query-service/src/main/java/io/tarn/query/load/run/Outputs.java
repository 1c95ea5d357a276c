package io.tarn.query.load.run;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.job.HeldTable;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The tables that a load writes: its target, and its dead letters. */
public final class Outputs {
    private static final Map<String, String> ANY_SIZE = Map.of("max_table_size_to_drop", "0", "mutations_sync", "2");

    private final ClickHouse clickHouse;
    private final String load;
    private final LoadSpec.Into into;
    private final Map<TableName, HeldTable.Removal> removals = new LinkedHashMap<>();

    /** Fails if they cannot be emptied without harm to another load. */
    public Outputs(Tools tools, String load, LoadSpec spec) {
        this.load = load;
        into = spec.into();
        clickHouse = tools.connections().named(into.connection());
        var target = Target.name(into.table(), clickHouse);
        for (var other : tools.services().definitions().list(Definitions.LOADS)) {
            var its = other.spec().into();
            if (!other.name().equals(load)
                    && its.connection().equals(into.connection())
                    && Target.name(its.table(), clickHouse).equals(target)) {
                throw new TarnException(
                        ErrorCode.IN_USE,
                        "the load '%s' writes to %s too, and their rows cannot be told apart. Delete that one first."
                                .formatted(other.name(), target));
            }
        }
        Target.find(clickHouse, target).ifPresent(this::add);
        if (spec.deadLetters() != null) {
            Target.find(clickHouse, Target.name(spec.deadLetters(), clickHouse))
                    .ifPresent(letters -> removals.put(letters.name(), HeldTable.Removal.OWN_ROWS));
        }
    }

    public List<HeldTable> list() {
        return removals.entrySet().stream()
                .map(table -> new HeldTable(
                        into.connection(),
                        table.getKey().toString(),
                        table.getValue(),
                        count(table.getKey(), table.getValue()),
                        null))
                .toList();
    }

    public void remove() {
        removals.forEach((table, removal) -> {
            var name = Quote.name(table);
            clickHouse.execute(
                    switch (removal) {
                        case WHOLE_TABLE -> "DROP TABLE " + name + NewTable.onCluster(into.onCluster()) + " SYNC";
                        case ALL_ROWS -> "TRUNCATE TABLE " + name + NewTable.onCluster(into.onCluster());
                        case OWN_ROWS -> "ALTER TABLE " + name + " DELETE" + ownRows();
                    },
                    ANY_SIZE);
        });
    }

    private void add(Target target) {
        if (!target.engine().endsWith("MergeTree") || !target.views().isEmpty()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "%s passes rows on to other tables, which Tarn does not empty. Delete the load without its data, and empty them yourself."
                            .formatted(target.name()));
        }
        removals.put(target.name(), into.create() ? HeldTable.Removal.WHOLE_TABLE : HeldTable.Removal.ALL_ROWS);
    }

    private long count(TableName table, HeldTable.Removal removal) {
        return clickHouse
                .rows("SELECT count() FROM " + Quote.name(table)
                        + (removal == HeldTable.Removal.OWN_ROWS ? ownRows() : ""))
                .getFirst()
                .get(0)
                .asLong();
    }

    private String ownRows() {
        return " WHERE load = " + Quote.text(load);
    }
}
