package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;

import io.tarn.query.layer.Column;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.ColumnType.Scalar;
import io.tarn.query.load.type.Fit;
import io.tarn.query.load.type.Names;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column of {@code source}.
 *
 * @param name as the SQL spells it
 * @param field as the records do
 * @param landed the column that holds it as it came
 */
record SourceColumn(String name, String field, Column landed, ColumnType type, Fit fit) {
    /** Of text. Its values land in a form that ClickHouse's parser cannot change, and are then converted. */
    static List<SourceColumn> ofText(
            Map<String, ColumnType> inferred,
            Map<String, ColumnType> declared,
            Care care,
            Setting setting,
            @Nullable Target target) {
        var types = new LinkedHashMap<>(inferred);
        declared.forEach(
                (field, type) -> types.put(Names.find(field, inferred.keySet()).orElse(field), type));
        var columns = new ArrayList<SourceColumn>();
        types.forEach((field, known) -> {
            if (setting.sql().takesAllFields() || setting.sql().spelling(field).isPresent()) {
                var type = Names.find(field, declared.keySet()).isPresent()
                        ? known
                        : suiting(field, known, care, setting, target);
                var text = setting.spec().from().isDelimited() && !(type instanceof Scalar)
                        ? Scalar.TEXT
                        : type.asJson(
                                leaf -> care == Care.HASTY && leaf.is("Int64|Float64") ? Scalar.FLOAT : Scalar.TEXT);
                var landed = new Column(landedName(columns.size()), text.sql());
                columns.add(new SourceColumn(
                        spelling(field, types.keySet(), setting),
                        field,
                        landed,
                        type,
                        Fit.parsing(landed.name(), text, type)));
            }
        });
        return columns;
    }

    /** Of rows that come with types. A dead letter needs all of them. */
    static List<SourceColumn> ofTyped(List<Column> given, Setting setting) {
        var fields = given.stream().map(Column::name).toList();
        var columns = new ArrayList<SourceColumn>();
        for (Column column : given) {
            if (columns.isEmpty()
                    || setting.sql().takesAllFields()
                    || setting.spec().deadLetters() != null
                    || setting.sql().spelling(column.name()).isPresent()) {
                var landed = new Column(landedName(columns.size()), column.type());
                columns.add(new SourceColumn(
                        spelling(column.name(), fields, setting),
                        column.name(),
                        landed,
                        ColumnType.parse(column.type()),
                        new Fit(landed.name(), Fit.NEVER)));
            }
        }
        return columns;
    }

    /** The fields with the types that they land in, as a table function takes them. */
    static String structure(List<SourceColumn> columns) {
        return columns.stream()
                .map(column -> new Column(column.field(), column.landed().type()).declaration())
                .collect(joining(", "));
    }

    /** What the SQL only passes on stays text until it meets its column, so no guess at its type can change it. */
    private static ColumnType suiting(
            String field, ColumnType inferred, Care care, Setting setting, @Nullable Target target) {
        var column = setting.columnFor(field, target).map(found -> ColumnType.parse(found.type()));
        if (column.isPresent()) {
            return column.get()
                    .asJson(leaf ->
                            care == Care.HASTY && leaf.is("U?Int(8|16|32|64)|Float64") ? number(leaf) : Scalar.TEXT);
        }
        return setting.sql().calculatesWith(field)
                ? inferred
                : inferred.withLeaves(leaf -> leaf.is("Nothing") ? Scalar.TEXT : leaf);
    }

    private static Scalar number(Scalar column) {
        return column.is("Float64") ? Scalar.FLOAT : Scalar.INTEGER;
    }

    private static String spelling(String field, Collection<String> fields, Setting setting) {
        return setting.sql()
                .spelling(field)
                .filter(name -> !fields.contains(name) && !name.matches("(?i)select|from|source"))
                .orElse(field);
    }

    private static String landedName(int index) {
        return "_tarn_" + index;
    }

    Check check() {
        return new Check(
                fit.misfit(),
                Fit.reason(
                        landed.name(),
                        field,
                        type.withLeaves(leaf -> leaf.nullable(false)).sql()));
    }
}
