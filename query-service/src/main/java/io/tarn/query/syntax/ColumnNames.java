package io.tarn.query.syntax;

import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Tokens.Span;
import java.util.function.Predicate;

/** ClickHouse names a column after its expression, so one that Tarn has rewritten is named as it was written. */
final class ColumnNames {
    private static final String[] AFTER_COLUMNS =
            "FROM WHERE GROUP HAVING ORDER LIMIT SETTINGS UNION EXCEPT INTERSECT FORMAT".split(" ", -1);

    private ColumnNames() {}

    /** @param rewritten whether a column's expression was */
    static void keep(Tokens tokens, int select, Edits edits, Predicate<Span> rewritten) {
        int start = select + (tokens.get(select + 1).is("DISTINCT", "ALL") ? 2 : 1);
        int end = start;
        while (end < tokens.size() && !tokens.get(end).is(")") && !tokens.isKeyword(end, AFTER_COLUMNS)) {
            end = tokens.after(end);
        }
        for (Span column :
                tokens.split(new Span(start, end), index -> tokens.get(index).is(","))) {
            int last = column.end() - 1;
            boolean mayBeNamed = tokens.get(last).isName() && !tokens.isAfterColons(last);
            if (column.start() <= last
                    && !mayBeNamed
                    && rewritten.test(column)
                    && tokens.split(column, index -> tokens.get(index).is("REPLACE", "APPLY", "AS"))
                                    .size()
                            == 1) {
                edits.replace(column, edits.text(column) + " AS " + Quote.name(tokens.text(column)));
            }
        }
    }
}
