package io.tarn.query.silver;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Step;
import io.tarn.query.silver.Branch.Join;
import io.tarn.query.syntax.Reference;
import io.tarn.query.syntax.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the query for the rows that a silver layer gains and loses. It moves one table of a join at a time from its old
 * state to its new one, and adds up what each move does to the result. Rows that come and go again cancel.
 */
final class Difference {
    private static final String SIGN = "_tarn_sign";
    private static final int MOST_TERMS = 100;

    private final Statement statement;
    private final Inputs inputs;
    private final Map<TableName, List<Step>> steps;
    private final List<String> terms = new ArrayList<>();

    /** Where each table stands in the move under way. */
    private final Map<Reference, String> relations = new HashMap<>();

    private Difference(Statement statement, Inputs inputs, Map<TableName, List<Step>> steps) {
        this.statement = statement;
        this.inputs = inputs;
        this.steps = steps;
    }

    /** Each row starts with how many times it is gained, or lost if negative. The lost ones come first. */
    static String query(Statement statement, List<Branch> branches, Inputs inputs, Mark old, SilverColumns columns) {
        var difference = new Difference(statement, inputs, inputs.stepsSince(old));
        branches.forEach(difference::move);
        if (difference.terms.size() > MOST_TERMS) {
            throw new NeedsRebuild("so many of its inputs changed that a rebuild is quicker");
        }
        // The empty table gives each branch the names and types of the whole.
        return "SELECT toInt64(sum(%1$s)), %2$s FROM (SELECT *, 0 AS %1$s FROM null(%3$s)%4$s) GROUP BY %5$s HAVING sum(%1$s) != 0 ORDER BY sum(%1$s)"
                .formatted(
                        SIGN,
                        columns.sent(),
                        Quote.text(columns.declarations()),
                        String.join("", difference.terms),
                        Quote.names(columns.shape().names()));
    }

    private void move(Branch branch) {
        var joined = branch.joins().stream().map(Join::table).collect(toSet());
        for (Reference table :
                statement.references().stream().filter(branch::contains).toList()) {
            var own = steps(table);
            if (!own.isEmpty() && !joined.contains(table)) {
                throw new NeedsRebuild("%s changed, and is read in a subquery".formatted(table.name()));
            }
            relations.put(
                    table,
                    inputs.select(
                            own.isEmpty()
                                    ? inputs.version(table.name())
                                    : own.getFirst().from()));
        }
        for (Join join : branch.joins()) {
            for (Step step : steps(join.table())) {
                if (join.optional()) {
                    moveOptional(branch, join, step);
                } else {
                    add(branch, -1, Map.of(), join, step.removed());
                    add(branch, 1, Map.of(), join, step.added());
                }
                relations.put(join.table(), inputs.select(step.to()));
            }
        }
    }

    /** A changed row on the right of a LEFT JOIN also decides who is left unmatched, so the rows it joins are redone whole. */
    private void moveOptional(Branch branch, Join join, Step step) {
        var rows = step.changed().collect(joining(") UNION ALL (", "(", ")"));
        var reached = join;
        while (reached.optional()) {
            var key = JoinKey.of(statement.tokens(), branch, reached, inputs);
            reached = key.earlier();
            rows = "SELECT * FROM (%s) WHERE %s IN (SELECT %s FROM (%s))"
                    .formatted(
                            relations.get(reached.table()),
                            Quote.name(key.earlierColumn()),
                            Quote.name(key.column()),
                            rows);
        }
        add(branch, -1, Map.of(reached.table(), rows), join, inputs.select(step.from()));
        add(branch, 1, Map.of(reached.table(), rows), join, inputs.select(step.to()));
    }

    private void add(Branch branch, int sign, Map<Reference, String> narrowed, Join join, @Nullable String rows) {
        if (rows != null) {
            var all = new HashMap<>(relations);
            all.putAll(narrowed);
            all.put(join.table(), rows);
            terms.add(" UNION ALL SELECT *, %d FROM (%s)".formatted(sign, statement.render(branch.span(), all)));
        }
    }

    private List<Step> steps(Reference table) {
        return requireNonNull(steps.get(table.name()));
    }
}
