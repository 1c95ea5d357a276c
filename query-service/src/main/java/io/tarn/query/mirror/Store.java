package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.Unmapped;
import io.tarn.common.definition.Nulls;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import org.jspecify.annotations.Nullable;

/**
 * A table in ClickHouse that holds a mirror's rows. It keeps its name for life: a load, a truncation or a change of its
 * columns makes a new one.
 *
 * @param unmapped whether any row has had a value that its column cannot hold
 */
record Store(TableName data, Blueprint blueprint, boolean unmapped) {
    @Nullable
    String cluster() {
        return blueprint.layout().onCluster();
    }

    /** The statement that shows the rows under a name. */
    String view(TableName name, Owner owner) {
        var shown = blueprint.columns().stream().map(this::shown).collect(joining(", "));
        return "CREATE OR REPLACE VIEW %s%s AS (SELECT %s%s FROM %s FINAL WHERE NOT %s)%s"
                .formatted(
                        Quote.name(name),
                        NewTable.onCluster(cluster()),
                        shown,
                        unmapped ? ", " + Unmapped.COLUMN : "",
                        Quote.name(data),
                        Blueprint.DELETED,
                        owner.comment(cluster()));
    }

    /** The nulls stay underneath, since keys, foreign keys and verify need them. */
    private String shown(Column column) {
        return blueprint.nulls() == Nulls.DEFAULTS && column.nullable()
                ? "ifNull(%s, defaultValueOfTypeName(%s)) AS %1$s"
                        .formatted(column.quoted(), Quote.text(column.plainType()))
                : column.quoted();
    }
}
