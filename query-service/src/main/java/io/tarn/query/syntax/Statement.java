package io.tarn.query.syntax;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Tokens.Span;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A user's statement, which can be written out again with other relations in place of its tables. */
public record Statement(Tokens tokens, List<Reference> references) {
    public static Statement parse(String sql) {
        var tokens = new Tokens(sql);
        return new Statement(tokens, ReferenceFinder.find(tokens));
    }

    public Set<TableName> tables() {
        return references.stream().map(Reference::name).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** @param relations a query for each reference that is to be replaced */
    public String render(Map<Reference, String> relations) {
        return render(tokens.all(), relations);
    }

    public String render(Span span, Map<Reference, String> relations) {
        var edits = new Edits(tokens);
        var aliases = defaultAliases();
        aliases.keySet()
                .retainAll(relations.keySet().stream().map(Reference::name).collect(toSet()));
        for (int index = span.start(); index < span.end(); index++) {
            if (tokens.get(index).isName()
                    && tokens.get(index + 1).is(".")
                    && tokens.get(index + 3).is(".")) {
                var alias = aliases.get(new TableName(
                        tokens.get(index).value(), tokens.get(index + 2).value()));
                if (alias != null) {
                    edits.replace(new Span(index, index + 3), Quote.name(alias));
                }
            }
        }
        relations.forEach((reference, relation) -> {
            var alias = reference.alias() == null ? aliases.get(reference.name()) : reference.alias();
            var named = alias == null || !reference.joinable() ? "" : " AS " + Quote.name(alias);
            edits.replace(reference.span(), "(" + relation + ")" + named + " ");
        });
        var dates = dateEdits();
        if (dates.touch(span)) {
            keepDatesTrue(edits);
            for (int index = span.end() - 1; index >= span.start(); index--) {
                if (tokens.isKeyword(index, "SELECT")) {
                    ColumnNames.keep(tokens, index, edits, dates::touch);
                }
            }
        }
        return edits.text(span);
    }

    /** Whether its dates need more than ClickHouse does by itself. */
    public boolean convertsDates() {
        return dateEdits().touch(tokens.all());
    }

    private Edits dateEdits() {
        var edits = new Edits(tokens);
        keepDatesTrue(edits);
        return edits;
    }

    private void keepDatesTrue(Edits edits) {
        var literals = new DateLiterals(tokens, edits);
        var calls = new DateCalls(tokens, edits);
        var clocks = new ClockCalls(tokens, edits);
        for (int index = 0; index < tokens.size(); index++) {
            clocks.visit(index);
            literals.visit(index);
            calls.visit(index);
        }
    }

    /** A table goes by its own name, unless it could then be taken for one of another namespace. */
    private Map<TableName, String> defaultAliases() {
        var unnamed = references.stream()
                .filter(reference -> reference.joinable() && reference.alias() == null)
                .collect(Collectors.toMap(reference -> reference.span().start(), Reference::name));
        var namesakes = unnamed.values().stream()
                .distinct()
                .collect(Collectors.groupingBy(TableName::table, Collectors.counting()));
        var confusable = new HashSet<String>();
        for (int index = 0; index < tokens.size(); index++) {
            var table = unnamed.get(index);
            if (table != null && isJoinedWithNamesake(index, table, unnamed)) {
                confusable.add(table.table());
            } else if (table == null
                    && tokens.get(index - 1).is(".")
                    && tokens.get(index + 1).is(".")
                    && namesakes.getOrDefault(tokens.get(index).value(), 0L) > 1) {
                confusable.add(tokens.get(index).value());
            }
        }
        var aliases = new HashMap<TableName, String>();
        unnamed.values()
                .forEach(table -> aliases.put(
                        table,
                        confusable.contains(table.table())
                                ? table.qualifier().replace('.', '_') + "_" + table.table()
                                : table.table()));
        return aliases;
    }

    private boolean isJoinedWithNamesake(int start, TableName table, Map<Integer, TableName> unnamed) {
        for (int index = start;
                index < tokens.size()
                        && !tokens.get(index).is(")")
                        && !tokens.isKeyword(index, "UNION", "EXCEPT", "INTERSECT");
                index = tokens.after(index)) {
            var other = unnamed.get(index);
            if (other != null && other.table().equals(table.table()) && !other.equals(table)) {
                return true;
            }
        }
        return false;
    }
}
