package io.tarn.cdc.schema;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.schema.Column.Fallback;
import io.tarn.cdc.schema.Column.Generation;
import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.DeclaredType;
import io.tarn.cdc.type.LabelledType;
import io.tarn.cdc.type.MysqlType;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

final class ColumnReader {
    /** The primary key that MySQL adds under {@code sql_generate_invisible_primary_key}. */
    static final Column GENERATED_KEY = new Column(
            "my_row_id",
            new DeclaredType("bigint", List.of(), true, null, List.of())
                    .resolve(false)
                    .orElseThrow(),
            false,
            Generation.NONE,
            List.of(),
            Fallback.NULL,
            true);

    private static final Pattern SIZES = Pattern.compile("\\w+\\((\\d+)(?:,(\\d+))?\\)");
    private static final Pattern NUMBER_OR_BITS = Pattern.compile("-?\\d+(\\.\\d+)?|b'[01]+'");
    private static final int POSITION = 0;
    private static final int NAME = 1;
    private static final int DATA_TYPE = 2;
    private static final int COLUMN_TYPE = 3;
    private static final int COLLATION = 4;
    private static final int NULLABLE = 5;
    private static final int DEFAULT = 6;
    private static final int EXTRA = 7;
    private static final int EXPRESSION = 8;

    private final Dictionary dictionary;
    private final Map<SourceName, List<Row>> rows;

    ColumnReader(Dictionary dictionary) {
        this.dictionary = dictionary;
        rows = dictionary.select(
                "ordinal_position, column_name, data_type, column_type, collation_name, is_nullable, column_default, extra, generation_expression",
                "columns",
                "TRUE");
        rows.values().forEach(columns -> columns.sort(Comparator.comparingLong(row -> row.number(POSITION))));
    }

    boolean has(SourceName table) {
        return rows.containsKey(table);
    }

    /** A server told to hide generated keys still counts them, so the other columns start at 2. */
    boolean hidesKey(SourceName table) {
        return requireNonNull(rows.get(table)).getFirst().number(POSITION) == 2;
    }

    List<Column> of(SourceName table) {
        var columns = new ArrayList<Column>(hidesKey(table) ? List.of(GENERATED_KEY) : List.of());
        for (var row : requireNonNull(rows.get(table))) {
            if (row.number(POSITION) != columns.size() + 1) {
                throw new TarnException(
                        ErrorCode.SOURCE_ACCESS_DENIED,
                        "some columns of table " + table
                                + " are hidden from the user. Grant SELECT on the whole table.");
            }
            var extra = row.text(EXTRA).toLowerCase(Locale.ROOT);
            columns.add(new Column(
                    row.text(NAME),
                    type(table, row),
                    row.text(NULLABLE).equals("YES"),
                    generation(extra),
                    inputs(table, row),
                    extra.contains("default_generated") ? Fallback.UNCERTAIN : fallback(row),
                    extra.contains("auto_increment")));
        }
        return List.copyOf(columns);
    }

    private MysqlType type(SourceName table, Row row) {
        var name = row.text(DATA_TYPE).toLowerCase(Locale.ROOT);
        var declared = row.text(COLUMN_TYPE);
        var collation = row.isNull(COLLATION) ? Collation.BINARY : Collation.named(row.text(COLLATION));
        var labels = name.equals("enum") || name.equals("set") ? Labels.parse(declared) : List.<String>of();
        var type = new DeclaredType(name, sizes(declared), declared.contains(" unsigned"), collation, labels)
                .resolve(dictionary.mariadb())
                .orElseThrow(() -> new TarnException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "column '%s' of table %s has the type %s, which Tarn cannot read. Change its type, or leave the table out with the job's 'exclude'."
                                .formatted(row.text(NAME), table, declared)));
        return type instanceof LabelledType labelled ? Labels.exact(labelled, table, row.text(NAME), dictionary) : type;
    }

    private static List<Integer> sizes(String declared) {
        var sizes = SIZES.matcher(declared);
        if (!sizes.lookingAt()) {
            return List.of();
        }
        return Stream.of(sizes.group(1), sizes.group(2))
                .filter(Objects::nonNull)
                .map(Integer::valueOf)
                .toList();
    }

    /** The server escapes and re-encodes names in an expression, so any but a plain one counts as being there. */
    private List<String> inputs(SourceName table, Row row) {
        var expression = row.text(EXPRESSION).toLowerCase(Locale.ROOT);
        if (expression.isEmpty()) {
            return List.of();
        }
        var words = Set.copyOf(List.of(expression.split("\\W+", -1)));
        return requireNonNull(rows.get(table)).stream()
                .map(column -> column.text(NAME))
                .filter(name -> !name.matches("\\w+") || words.contains(name.toLowerCase(Locale.ROOT)))
                .toList();
    }

    private static Generation generation(String extra) {
        if (extra.contains("virtual generated")) {
            return Generation.VIRTUAL;
        }
        return extra.contains("stored generated") ? Generation.STORED : Generation.NONE;
    }

    /** MySQL shows the value, and MariaDB an expression. Both show a question mark for what utf8mb3 cannot hold. */
    private Fallback fallback(Row row) {
        var shown = row.text(DEFAULT);
        boolean mariadb = dictionary.mariadb();
        if (row.isNull(DEFAULT) || (mariadb && shown.equals("NULL"))) {
            return Fallback.NULL;
        }
        if (shown.contains("?") || shown.contains("\\")) {
            return Fallback.UNCERTAIN;
        }
        if (!mariadb || NUMBER_OR_BITS.matcher(shown).matches()) {
            return Fallback.of(shown);
        }
        var inner = shown.length() < 2 ? "'" : shown.substring(1, shown.length() - 1);
        boolean oneString = shown.startsWith("'")
                && shown.endsWith("'")
                && !inner.replace("''", "").contains("'");
        return oneString ? Fallback.of(inner.replace("''", "'")) : Fallback.UNCERTAIN;
    }
}
