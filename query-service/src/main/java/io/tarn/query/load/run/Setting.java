package io.tarn.query.load.run;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.LoadSource;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.type.ColumnType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A load's definition, made ready for one ClickHouse. */
record Setting(
        Tools tools, LoadSpec spec, LoadSql sql, TableName table, Scratch scratch, Map<String, ColumnType> declared) {
    static Setting of(Tools tools, LoadSpec spec, TableName table, Scratch scratch) {
        var declared = new LinkedHashMap<String, ColumnType>();
        // ClickHouse knows the other names of types, such as BIGINT.
        spec.from()
                .columns()
                .forEach((field, type) -> declared.put(
                        field,
                        ColumnType.parse(Scratch.describe(
                                                tools.own(),
                                                "SELECT defaultValueOfTypeName(%s)".formatted(Quote.text(type)),
                                                Map.of())
                                        .getFirst()
                                        .type())
                                .withLeaves(leaf -> leaf.nullable(true))));
        return new Setting(tools, spec, new LoadSql(spec.sql(), tools.guard()), table, scratch, declared);
    }

    boolean isInOwnClickHouse() {
        return spec.into().connection().equals(ConnectionSpec.CLICKHOUSE);
    }

    /** The target's column that the field goes to untouched, if there is one. */
    Optional<Column> columnFor(String field, @Nullable Target target) {
        return target != null && spec.mapColumns() == LoadSpec.MapColumns.BY_NAME && sql.passesOn(field)
                ? target.column(field)
                : Optional.empty();
    }

    /** Null if Tarn is yet to create it. */
    @Nullable
    Target target() {
        var target = Target.find(scratch.clickHouse(), table).orElse(null);
        if (target == null && !spec.into().create()) {
            throw Target.missing(table);
        }
        if (target != null) {
            target.way();
        }
        return target;
    }

    Blueprint blueprint() {
        return new Blueprint(spec, table, tools.guard());
    }

    /** ClickHouse finds the lake only once it is attached. */
    <T> T reading(Supplier<T> work) {
        boolean mayReadLake = spec.from().kind() == LoadSource.Kind.ICEBERG || sql.readsTables();
        return mayReadLake ? tools.database().reading(work) : work.get();
    }
}
