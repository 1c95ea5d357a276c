package io.tarn.query.load.run;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.load.Preview;
import io.tarn.query.clickhouse.Output;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.Shape;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Takes the first records of a source through a load, in temporary tables, and so writes nothing. */
public final class Rehearsal implements AutoCloseable {
    private static final int RECORDS = 1_000;
    private static final int MOST_BYTES = 16 << 20;

    private final Setting setting;

    /** Fails if the definition has a fault that shows without any records. */
    public Rehearsal(Tools tools, LoadSpec spec) {
        var clickHouse = tools.connections().named(spec.into().connection());
        var table = Target.name(spec.into().table(), clickHouse);
        setting = Setting.of(tools, spec, table, Scratch.forPreview(clickHouse, table.namespace()));
        setting.scratch().findDatabase();
        setting.blueprint();
        // Only the syntax: the tables and fields may be yet to come.
        tools.own()
                .rows("SELECT length(formatQuery(%s))"
                        .formatted(Quote.text("SELECT * FROM (%s)".formatted(withoutTimeTravel()))));
        if (spec.after() == null) {
            setting.target();
        }
    }

    /** @param limit of the rows that it shows. With none, it only checks the SQL and the columns. */
    public Preview of(Rows sample, Map<String, ColumnType> known, int limit) {
        var types = sample instanceof Rows.Text text
                ? Shape.widened(known, Inference.bySample(text, setting.sql()))
                : known;
        return setting.reading(() -> preview(first(sample), types, limit));
    }

    @Override
    public void close() {
        setting.scratch().endRun();
    }

    private Preview preview(Rows rows, Map<String, ColumnType> types, int limit) {
        var existing =
                Target.find(setting.scratch().clickHouse(), setting.table()).orElse(null);
        var bad = new ArrayList<Preview.BadRecord>();
        var attempt =
                new Attempt(setting, rows, types, existing, Care.CAREFUL, letter -> bad.add(letter.shown()), RECORDS);
        var source = source(rows, types);
        if (limit > 0) {
            attempt.land(false);
        }
        if (source.isEmpty()) {
            return new Preview(List.of(), List.of(), List.of(), bad, null);
        }
        var result = attempt.plan(new Window(setting.spec().startTime().orElse(Instant.EPOCH), Instant.now()));
        var blueprint = setting.blueprint();
        var target = existing == null
                ? blueprint.target(result)
                : setting.spec().into().create() ? blueprint.extended(existing, result) : existing;
        var mapping = Mapping.of(result, target, setting.spec());
        if (rows instanceof Rows.Query query) {
            var _ = new Removals(setting, target, mapping, query.key(), attempt);
        }
        List<JsonNode> shown = List.of();
        if (limit > 0) {
            attempt.sortOut(mapping, target);
            var options = new HashMap<>(attempt.options());
            options.putAll(Output.VALID_TEXT);
            options.putAll(Map.of("max_result_bytes", Integer.toString(MOST_BYTES), "max_threads", "1"));
            shown = setting.scratch().rows(mapping.select(attempt.query()) + " LIMIT " + limit, options);
        }
        return new Preview(
                source,
                shown(mapping.columns()),
                shown,
                bad.stream().limit(limit).toList(),
                existing == null ? blueprint.statement(result) : null);
    }

    private List<Preview.Column> source(Rows rows, Map<String, ColumnType> inferred) {
        var types = new LinkedHashMap<>(inferred);
        types.putAll(setting.declared());
        return shown(
                switch (rows) {
                    case Rows.Text _ ->
                        types.entrySet().stream()
                                .map(field -> new Column(
                                        field.getKey(), field.getValue().sql()))
                                .toList();
                    case Rows.Parquet parquet -> parquet.columns();
                    case Rows.Query query -> Scratch.describe(setting.tools().own(), query.added(), query.options());
                });
    }

    /** One part, so that the limit on its records is the limit on all. */
    private static Rows first(Rows sample) {
        return switch (sample) {
            case Rows.Text text ->
                new Rows.Text(
                        List.of(sink -> text.parts().stream()
                                .takeWhile(_ -> !sink.hasEnough())
                                .forEach(part -> part.readTo(sink))),
                        0,
                        text.types());
            case Rows.Parquet parquet -> new Rows.Parquet(parquet.files().subList(0, 1), 0, parquet.columns());
            case Rows.Query query -> query;
        };
    }

    private String withoutTimeTravel() {
        var statement = setting.sql().statement(new Window(Instant.EPOCH, Instant.EPOCH), false);
        return statement.render(
                statement.references().stream().collect(toMap(reference -> reference, _ -> "SELECT 1")));
    }

    private static List<Preview.Column> shown(List<Column> columns) {
        return columns.stream()
                .map(column -> new Preview.Column(column.name(), column.type()))
                .toList();
    }
}
