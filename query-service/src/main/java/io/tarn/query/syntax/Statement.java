package io.tarn.query.syntax;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Tokens.Span;
import java.util.HashMap;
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
        var edits = new HashMap<>(DateCalls.widened(tokens));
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
                    edits.put(new Span(index, index + 3), Quote.name(alias));
                }
            }
        }
        relations.forEach((reference, relation) -> {
            var alias = reference.alias() == null ? aliases.get(reference.name()) : reference.alias();
            var named = alias == null || !reference.joinable() ? "" : " AS " + Quote.name(alias);
            edits.put(reference.span(), "(" + relation + ")" + named + " ");
        });
        return tokens.text(span, edits);
    }

    /** A table goes by its own name, unless one of another namespace would too. */
    private Map<TableName, String> defaultAliases() {
        var aliases = new HashMap<TableName, String>();
        references.stream()
                .filter(reference -> reference.joinable() && reference.alias() == null)
                .map(Reference::name)
                .distinct()
                .collect(Collectors.groupingBy(TableName::table))
                .forEach((name, tables) -> tables.forEach(
                        table -> aliases.put(table, tables.size() == 1 ? name : table.namespace() + "_" + name)));
        return aliases;
    }
}
