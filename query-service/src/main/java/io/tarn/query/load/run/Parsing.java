package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.type.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** How ClickHouse reads records of one layout into the columns that they land in. */
record Parsing(Setting setting, List<SourceColumn> columns, Layout layout) {
    private static final Map<String, String> STRICT = Map.of(
            "min_chunk_bytes_for_parallel_parsing", Integer.toString(1 << 20),
            "input_format_json_read_bools_as_numbers", "0",
            // Else a key's second value goes unseen once every column has one.
            "input_format_json_ignore_unnecessary_fields", "0",
            "input_format_allow_errors_num", "0",
            "input_format_allow_errors_ratio", "0",
            "input_format_with_names_use_header", "0",
            "input_format_csv_detect_header", "0",
            "input_format_tsv_detect_header", "0");

    boolean isJson() {
        return layout.syntax() == Layout.Syntax.JSON;
    }

    /** The names and types of what is parsed. */
    String structure() {
        if (isJson()) {
            return columns.isEmpty() ? "_tarn_none Nullable(String)" : SourceColumn.structure(columns);
        }
        return cells().stream().map(Column::declaration).collect(joining(", "));
    }

    /** Of CSV or TSV, in the file's order. */
    List<Column> cells() {
        var types = columns.stream()
                .collect(toMap(this::value, column -> column.landed().type(), (first, _) -> first));
        return IntStream.range(0, layout.header().size())
                .mapToObj(at -> new Column("c" + at, types.getOrDefault("c" + at, "Nullable(String)")))
                .toList();
    }

    /** SQL for the column, over what is parsed. */
    String value(SourceColumn column) {
        return isJson()
                ? Quote.name(column.field())
                : Names.find(column.field(), layout.header())
                        .map(name -> "c" + layout.header().indexOf(name))
                        .orElse("NULL");
    }

    Map<String, String> options() {
        var options = new HashMap<>(STRICT);
        options.put("format_csv_delimiter", String.valueOf(layout.delimiter()));
        options.put("input_format_csv_trim_whitespaces", layout.padded() ? "1" : "0");
        options.put(
                "input_format_csv_allow_whitespace_or_tab_as_delimiter",
                Character.isWhitespace(layout.delimiter()) ? "1" : "0");
        // A field that is new must be learnt first, or it would be lost.
        options.put("input_format_skip_unknown_fields", setting.sql().takesAllFields() ? "0" : "1");
        options.put(
                "input_format_json_ignore_unknown_keys_in_named_tuple",
                setting.spec().into().create() || hasUndeclaredObject() ? "0" : "1");
        return options;
    }

    /** Whether the header has a name that the SQL would take, if its type were known. */
    boolean hasNewField() {
        return setting.sql().takesAllFields()
                && layout.header().stream()
                        .anyMatch(name -> Names.find(name, fields()).isEmpty());
    }

    /** @param object whose header this is */
    void requireColumns(String object) {
        var missing = fields().stream()
                .filter(field -> !isJson() && Names.find(field, layout.header()).isEmpty())
                .toList();
        if (!missing.isEmpty() && !Boolean.TRUE.equals(setting.spec().from().allowMissingColumns())) {
            throw new TarnException(
                    ErrorCode.BAD_OBJECT,
                    "%s has the header %.500s, which lacks %.500s. Check 'from.delimiter' and 'from.skip_lines', or set 'from.allow_missing_columns'."
                            .formatted(object, layout.header(), missing));
        }
    }

    private List<String> fields() {
        return columns.stream().map(SourceColumn::field).toList();
    }

    /** Only a type that the user has declared may leave an object's other keys out. */
    private boolean hasUndeclaredObject() {
        return columns.stream()
                .anyMatch(column -> column.landed().type().contains("Tuple(")
                        && Names.find(column.field(), setting.declared().keySet())
                                .isEmpty());
    }
}
