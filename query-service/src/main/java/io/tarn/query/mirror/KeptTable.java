package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table that has the name which a mirror wants, and whose rows are to stay. */
record KeptTable(TableName name) {
    /** Adds those of its rows whose keys the store lacks. Columns go by name. */
    void copyInto(Store store, Workshop shop) {
        var blueprint = store.blueprint();
        var types = types(shop.server(), blueprint);
        var copy = new Copy().numberingRows(blueprint);
        blueprint
                .columns()
                .forEach(column -> Optional.ofNullable(types.get(column.name()))
                        .ifPresent(type -> copy.convert(column, column.quoted(), type)));
        var kept = shop.stores().createPending(name, blueprint);
        shop.stores().discardPending(kept);
        var rows = blueprint.columns().stream()
                .filter(column -> !column.nullable() && types.containsKey(column.name()))
                .map(column -> " AND NOT throwIf(%s IS NULL, %s)"
                        .formatted(column.quoted(), Quote.text("the kept table has a null in column " + column.name())))
                .collect(joining(
                        "",
                        "(SELECT %s FROM %s WHERE true".formatted(Quote.names(types.keySet()), Quote.name(name)),
                        " SETTINGS final = 1)"));
        copy.run(name, () -> shop.server().execute(copy.statement(kept, rows)));
        shop.server().execute("""
                INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s FINAL
                WHERE (%4$s) NOT IN (SELECT %4$s FROM %1$s WHERE (%4$s) IN (SELECT %4$s FROM %3$s))""".formatted(
                        Quote.name(store.data()), blueprint.content(), Quote.name(kept), blueprint.identity()));
    }

    String moveAside(@Nullable String cluster) {
        var aside = new TableName(name.namespace(), name.table() + "_tarn_kept_" + Stores.randomSuffix());
        return "RENAME TABLE IF EXISTS %s TO %s%s"
                .formatted(Quote.name(name), Quote.name(aside), NewTable.onCluster(cluster));
    }

    /** By column. Fails unless the table has the mirror's key. */
    Map<String, String> types(Server server, Blueprint blueprint) {
        var types = new LinkedHashMap<String, String>();
        server.rows("DESCRIBE TABLE " + Quote.name(name))
                .forEach(row -> types.put(row.get(0).asText(), row.get(1).asText()));
        types.keySet().removeIf(column -> blueprint.column(column).isEmpty());
        if (types.isEmpty() || !types.keySet().containsAll(blueprint.key())) {
            throw new TarnException(
                    ErrorCode.TABLE_NOT_OWNED,
                    "the rows of %s cannot be kept: it lacks some of the source's columns %s. Add them, or set 'mirror.if_exists' to replace."
                            .formatted(
                                    name,
                                    blueprint.key().isEmpty()
                                            ? blueprint.columns().stream()
                                                    .map(Column::name)
                                                    .toList()
                                            : blueprint.key()));
        }
        return types;
    }
}
