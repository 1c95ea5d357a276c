package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.type.Fit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A query by which ClickHouse fetches objects itself, which spares Tarn the bytes. It may lack the right or the route to
 * do so. The query holds signed headers, so its failures must not be shown.
 *
 * @param query gives the columns as they land
 */
record Fetch(String query, Map<String, String> options) {
    private static final Map<String, String> ONE_PLAIN_REQUEST = Map.of(
            "http_make_head_request", "0",
            "http_max_tries", "1",
            "max_http_get_redirects", "0",
            "enable_url_encoding", "0",
            "use_hive_partitioning", "0",
            "input_format_parquet_allow_missing_columns", "0");

    /** @param links to objects with one layout */
    static Fetch of(Setting setting, List<SourceColumn> columns, List<Rows.Link> links) {
        var options = new HashMap<>(ONE_PLAIN_REQUEST);
        var layout = links.getFirst().layout();
        if (layout == null) {
            return new Fetch(
                    Landing.renaming(columns, union(links, "Parquet", SourceColumn.structure(columns))), options);
        }
        var parsing = new Parsing(setting, columns, layout);
        if (parsing.hasNewField()) {
            throw Faults.suspicion();
        }
        parsing.requireColumns(links.getFirst().url().toString());
        options.putAll(parsing.options());
        options.put(
                "input_format_parallel_parsing", links.size() < setting.spec().parallelism() ? "1" : "0");
        var names = Boolean.FALSE.equals(setting.spec().from().header()) ? "" : "WithNames";
        var format = switch (layout.syntax()) {
            case JSON -> "JSONEachRow";
            case CSV -> "CSV" + names;
            case TSV -> "TSVRaw" + names;
        };
        var values = columns.stream()
                .map(column -> "CAST(%s, %s) AS %s"
                        .formatted(
                                parsing.value(column),
                                Quote.text(column.landed().type()),
                                column.landed().name()))
                .collect(joining(", "));
        return new Fetch(
                "SELECT %s FROM (%s)%s"
                        .formatted(
                                values.isEmpty() ? "1" : values,
                                union(links, format, parsing.structure()),
                                parsing.isJson() ? "" : " WHERE NOT throwIf(%s)".formatted(isOdd(parsing))),
                options);
    }

    /**
     * True for a row that Tarn might cut otherwise than ClickHouse: one of blanks, one whose last cell has swallowed a line
     * end, as after a quote that is never closed, and one with an escape of TSV.
     */
    private static String isOdd(Parsing parsing) {
        var cells = parsing.cells();
        var texts =
                cells.stream().filter(cell -> cell.type().contains("String")).toList();
        var signs = new ArrayList<String>();
        signs.add(cells.stream()
                .map(cell -> (texts.contains(cell) ? "ifNull(%s < '!', 1)" : "isNull(%s)").formatted(cell.name()))
                .collect(joining(" AND ", "(", ")")));
        if (texts.contains(cells.getLast())) {
            signs.add("ifNull(endsWith(%1$s, '\\n') OR endsWith(%1$s, '\\r'), 0)"
                    .formatted(cells.getLast().name()));
        }
        if (parsing.layout().syntax() == Layout.Syntax.TSV) {
            texts.forEach(cell -> signs.add("ifNull(position(%s, '\\\\') > 0, 0)".formatted(cell.name())));
        }
        return Fit.any(signs.stream());
    }

    private static String union(List<Rows.Link> links, String format, String structure) {
        return links.stream()
                .map(link -> "SELECT * FROM url(%s, '%s', %s, headers(%s))"
                        .formatted(
                                Quote.text(link.url().toString()),
                                format,
                                Quote.text(structure),
                                link.headers().entrySet().stream()
                                        .map(header ->
                                                Quote.text(header.getKey()) + " = " + Quote.text(header.getValue()))
                                        .collect(joining(", "))))
                .collect(joining(" UNION ALL "));
    }
}
