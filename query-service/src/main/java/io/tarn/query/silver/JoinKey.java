package io.tarn.query.silver;

import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.silver.Branch.Join;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type.TypeID;

/** Two columns that must be equal for a row of a LEFT JOIN's right side to match one of an earlier table. */
record JoinKey(Join earlier, String earlierColumn, String column) {
    private static final int LEFT_OUTER_JOIN_WORDS = 3;

    static JoinKey of(Tokens tokens, Branch branch, Join join, Inputs inputs) {
        var before = branch.joins().subList(0, branch.joins().indexOf(join));
        boolean hasArrayJoin = IntStream.range(
                        branch.span().start(), branch.span().end())
                .anyMatch(index ->
                        tokens.get(index).is("ARRAY") && tokens.get(index + 1).is("JOIN"));
        return candidates(tokens, join, before)
                .filter(key -> !hasArrayJoin && key.comparesAlike(join, inputs))
                .findFirst()
                .orElseThrow(() -> new NeedsRebuild(
                        "%s changed, and its LEFT JOIN has no condition of the form a.column = b.column"
                                .formatted(join.table().name())));
    }

    private static Stream<JoinKey> candidates(Tokens tokens, Join join, List<Join> before) {
        int start = join.condition().start();
        var condition = new Span(start + 1, Math.max(start + 1, join.condition().end()));
        if (tokens.get(start).is("USING")) {
            int name = tokens.get(start + 1).is("(") ? start + 2 : start + 1;
            var column = tokens.get(name).value();
            // USING takes a name that the query gives to an expression before it takes a column.
            boolean aliased = IntStream.range(0, tokens.size())
                    .anyMatch(index -> tokens.get(index).value().equals(column)
                            && tokens.get(index - 1).is("AS"));
            boolean joinsFirstTable = before.size() == 1
                    && tokens.get(before.getFirst().table().span().start() - 1).is("FROM")
                    && tokens.get(before.getFirst().table().span().end()).is("LEFT")
                    && join.table().span().start()
                                    - before.getFirst().table().span().end()
                            <= LEFT_OUTER_JOIN_WORDS;
            return joinsFirstTable && !aliased && !tokens.get(name + 1).is("AS")
                    ? Stream.of(new JoinKey(before.getFirst(), column, column))
                    : Stream.empty();
        }
        if (!tokens.get(start).is("ON")
                || tokens.split(condition, index -> tokens.get(index).is("OR", "BETWEEN", "CASE", "?"))
                                .size()
                        > 1) {
            return Stream.empty();
        }
        return tokens.split(condition, index -> tokens.get(index).is("AND")).stream()
                .filter(term -> term.end() - term.start() == 7
                        && tokens.get(term.start() + 3).is("="))
                .map(Span::start)
                .filter(left -> tokens.isDottedPair(left) && tokens.isDottedPair(left + 4))
                .flatMap(left -> Stream.concat(
                        linking(tokens, left, left + 4, join, before), linking(tokens, left + 4, left, join, before)));
    }

    private static Stream<JoinKey> linking(Tokens tokens, int other, int own, Join join, List<Join> before) {
        return before.stream()
                .filter(earlier -> tokens.get(other).value().equals(earlier.alias())
                        && tokens.get(own).value().equals(join.alias()))
                .map(earlier -> new JoinKey(
                        earlier,
                        tokens.get(other + 2).value(),
                        tokens.get(own + 2).value()));
    }

    /** Whether IN finds the pairs that the join does. A missing row's required column reads as 0, which could match. */
    private boolean comparesAlike(Join join, Inputs inputs) {
        var left = inputs.version(earlier.table().name()).schema().findField(earlierColumn);
        var right = inputs.version(join.table().name()).schema().findField(column);
        if (left == null || right == null || (earlier.optional() && left.isRequired())) {
            return false;
        }
        var types = EnumSet.of(left.type().typeId(), right.type().typeId());
        return EnumSet.of(TypeID.INTEGER, TypeID.LONG).containsAll(types)
                || (left.type().equals(right.type())
                        && left.type().isPrimitiveType()
                        && !types.contains(TypeID.FLOAT)
                        && !types.contains(TypeID.DOUBLE));
    }
}
