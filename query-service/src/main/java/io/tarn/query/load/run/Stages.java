package io.tarn.query.load.run;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the rows of a run beside the tables that they are for, in the same form. */
final class Stages {
    private static final int DEEPEST_VIEW = 10;

    private final Scratch scratch;
    private final List<Handover> handovers = new ArrayList<>();

    /** @param handover its place among them; negative if the table keeps no rows */
    record Stage(TableName table, long read, long rows, int handover) {}

    Stages(Scratch scratch) {
        this.scratch = scratch;
    }

    List<Handover> handovers() {
        return handovers;
    }

    Stage write(Target target, List<Column> columns, String select, Map<String, String> options) {
        return write(target, columns, select, options, 0);
    }

    void removeFirst(Stage stage, Handover.Removal removal) {
        handovers.set(stage.handover(), handovers.get(stage.handover()).after(removal));
    }

    private Stage write(Target target, List<Column> columns, String select, Map<String, String> options, int depth) {
        var like = "AS " + Quote.name(target.name());
        var stage = switch (target.way()) {
            case MOVE -> scratch.create(like + " SETTINGS " + Scratch.UNMERGED);
            case NONE -> scratch.create(like + " ENGINE = MergeTree ORDER BY tuple()");
            case INSERT -> scratch.lasting(columns);
        };
        var writing = new HashMap<>(options);
        if (!target.views().isEmpty()) {
            writing.put("optimize_on_insert", "0");
        }
        var counts = scratch.executeCounting(insert(stage, columns, select), writing);
        var written = new Stage(
                stage, counts.read(), counts.written(), target.way() == Target.Way.NONE ? -1 : handovers.size());
        if (target.way() != Target.Way.NONE) {
            handovers.add(new Handover(
                    stage, target.name(), target.way() == Target.Way.MOVE, lastBlock(target.name()), null));
        }
        if (target.way() != Target.Way.INSERT && written.rows() > 0) {
            target.views().forEach(view -> feed(view, target.name(), stage, depth + 1));
        }
        return written;
    }

    static String insert(TableName table, List<Column> columns, String select) {
        return "INSERT INTO %s (%s) %s"
                .formatted(
                        Quote.name(table),
                        Quote.names(columns.stream().map(Column::name).toList()),
                        select);
    }

    /** Moved parts pass materialized views by, so each view's query is run on the stage, and its rows are staged too. */
    private void feed(TableName view, TableName table, TableName stage, int depth) {
        var found = scratch.rows(
                "SELECT as_select, target_database, target_table FROM system.tables WHERE database = %s AND name = %s AND engine = 'MaterializedView'"
                        .formatted(Quote.text(view.namespace()), Quote.text(view.table())),
                Map.of());
        if (found.isEmpty()) {
            return;
        }
        var statement = Statement.parse(found.getFirst().get(0).asText());
        var edits = new HashMap<Tokens.Span, String>();
        statement.references().stream()
                .filter(reference -> reference.name().equals(table))
                .forEach(reference -> edits.put(
                        reference.span(),
                        Quote.name(stage)
                                + (reference.joinable()
                                        ? " AS " + Quote.name(requireNonNullElse(reference.alias(), table.table()))
                                                + " "
                                        : " ")));
        if (edits.isEmpty() || depth > DEEPEST_VIEW) {
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "the materialized view %s does not read FROM %s, or feeds itself. Change or drop it."
                            .formatted(view, table));
        }
        var query = statement.tokens().text(statement.tokens().all(), edits);
        // The view's own types come from ClickHouse's defaults.
        var options = Map.of("enable_extended_results_for_datetime_functions", "0");
        var target = Target.get(
                scratch.clickHouse(),
                new TableName(
                        found.getFirst().get(1).asText(),
                        found.getFirst().get(2).asText()));
        var given = scratch.describe(query, options).stream().map(Column::name).toList();
        var columns = target.columns().stream()
                .filter(column -> given.contains(column.name()))
                .toList();
        write(
                target,
                columns,
                "SELECT %s FROM (%s)"
                        .formatted(
                                Quote.names(columns.stream().map(Column::name).toList()), query),
                options,
                depth);
    }

    private long lastBlock(TableName table) {
        return scratch.rows("SELECT max(max_block_number) " + Publisher.partsOf(table), Map.of())
                .getFirst()
                .get(0)
                .asLong();
    }
}
