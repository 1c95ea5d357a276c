package io.tarn.query.clickhouse;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.TableLayout;
import io.tarn.common.stream.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table that Tarn creates for a mirror or a load.
 *
 * @param columns each as in {@code CREATE TABLE}: a quoted name, a type and perhaps more
 * @param settings of the table, each like {@code name = 1}; only the MergeTree engines get them
 */
public record NewTable(TableName name, List<String> columns, TableLayout layout, List<String> settings) {
    public static String database(String name, @Nullable String cluster) {
        return "CREATE DATABASE IF NOT EXISTS " + Quote.name(name) + onCluster(cluster);
    }

    /** The clause with a space before it, or nothing. */
    public static String onCluster(@Nullable String cluster) {
        return cluster == null ? "" : " ON CLUSTER " + Quote.name(cluster);
    }

    /** By default a MergeTree in no order. Keys may name Nullable columns. */
    public String statement() {
        return "CREATE TABLE " + Quote.name(name) + onCluster(layout.onCluster()) + definition();
    }

    /** All that follows the name. */
    public String definition() {
        var engine = requireNonNullElse(layout.engine(), "MergeTree");
        boolean mergeTree = engine.matches("(?s)\\s*\\w*MergeTree\\b.*");
        var clauses = new ArrayList<>(
                List.of(columns.stream().collect(joining(",\n  ", " (\n  ", "\n)")), "ENGINE = " + engine));
        if (layout.partitionBy() != null) {
            clauses.add("PARTITION BY " + tuple(layout.partitionBy()));
        }
        if (mergeTree || layout.orderBy() != null) {
            clauses.add("ORDER BY " + tuple(requireNonNullElse(layout.orderBy(), "")));
        }
        if (layout.ttl() != null) {
            clauses.add("TTL " + layout.ttl());
        }
        if (mergeTree) {
            clauses.add(Stream.concat(Stream.of("allow_nullable_key = 1"), settings.stream())
                    .collect(joining(", ", "SETTINGS ", "")));
        }
        return String.join("\n", clauses);
    }

    /** The expressions of a key, whether it is written {@code a, b} or {@code (a, b)}. */
    public static List<String> expressions(String key) {
        var parts = new ArrayList<String>();
        var text = key.strip();
        int depth = 0;
        int start = 0;
        int firstClose = -1;
        char quote = 0;
        for (int at = 0; at < text.length(); at++) {
            char letter = text.charAt(at);
            if (quote != 0) {
                at += letter == '\\' ? 1 : 0;
                quote = letter == quote ? 0 : quote;
            } else if ("'\"`".indexOf(letter) >= 0) {
                quote = letter;
            } else if (letter == '(' || letter == '[') {
                depth++;
            } else if ((letter == ')' || letter == ']') && --depth == 0 && firstClose < 0) {
                firstClose = at;
            } else if (letter == ',' && depth == 0) {
                parts.add(text.substring(start, at).strip());
                start = at + 1;
            }
        }
        if (text.matches("(?s)(tuple)?\\(.*") && firstClose == text.length() - 1) {
            return expressions(text.substring(text.indexOf('(') + 1, firstClose));
        }
        if (!text.isEmpty()) {
            parts.add(text.substring(start).strip());
        }
        return parts;
    }

    private static String tuple(String key) {
        var parts = expressions(key);
        return parts.isEmpty() ? "tuple()" : "(" + String.join(", ", parts) + ")";
    }
}
