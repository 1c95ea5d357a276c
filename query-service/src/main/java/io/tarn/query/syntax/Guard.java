package io.tarn.query.syntax;

import io.tarn.common.definition.TableLayout;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.query.clickhouse.Functions;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lets through only statements that read tables: not the host's files, not the network, and under Tarn's settings. */
public final class Guard {
    private static final Set<String> HARMLESS_TABLE_FUNCTIONS = Set.of(
            "numbers", "numbers_mt", "zeros", "generate_series", "generateseries", "values", "format", "view", "null");
    private static final Pattern REACHES_OUTSIDE = Pattern.compile(
            "file|chdb|catboostevaluate|hascolumnintable|getclienthttpheader|generateserialid|ai[a-z]+");

    /** They quote Tarn's own statements and what stores have answered, and those hold signed requests for files. */
    private static final Pattern SHOWS_STATEMENTS =
            Pattern.compile("processes|errors|query_cache|asynchronous_inserts|\\w+_log(_\\d+)?");

    private static final List<String> FREE_SETTINGS = List.of(
            "aggregate_functions_null_for_empty",
            "join_algorithm",
            "join_use_nulls",
            "max_block_size",
            "max_bytes_before_external_group_by",
            "max_bytes_before_external_sort",
            "max_threads",
            "prefer_column_name_to_alias",
            "transform_null_in");

    private final Functions functions;

    public Guard(Functions functions) {
        this.functions = functions;
    }

    public void checkStatement(Tokens tokens) {
        int start = 0;
        while (tokens.get(start).is("(", "EXPLAIN", "PLAN", "PIPELINE", "SYNTAX", "AST", "ESTIMATE")
                || tokens.get(start).is("=", ",")
                || tokens.get(start + 1).is("=")
                || tokens.get(start - 1).is("=")) {
            start++;
        }
        if (!tokens.get(start).is("SELECT", "WITH", "FROM", "DESCRIBE", "DESC")) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "a statement cannot start with '%.40s' here, since SQL is read-only. Use SELECT, DESCRIBE, EXPLAIN, SHOW TABLES or SHOW DATABASES."
                            .formatted(tokens.get(start).text()));
        }
        checkExpression(tokens);
    }

    public void checkExpression(Tokens tokens) {
        for (int index = 0; index < tokens.size(); index++) {
            if (tokens.get(index).isName()) {
                checkName(tokens, index);
            }
        }
    }

    /** For the clauses of a table that Tarn creates. */
    public void checkLayout(String field, TableLayout layout) {
        Stream.of(layout.engine(), layout.orderBy(), layout.partitionBy(), layout.ttl())
                .filter(Objects::nonNull)
                .forEach(clause -> checkClause(field, clause));
    }

    public void checkClause(String field, String clause) {
        var tokens = new Tokens(Tokens.expressions(field, clause));
        // In CREATE TABLE it would start a query, or name a table to copy.
        if (tokens.split(tokens.all(), index -> tokens.get(index).is("AS")).size() > 1) {
            throw refusal("AS in the field '%s'".formatted(field), "Give only the clause itself.");
        }
        checkExpression(tokens);
    }

    private void checkName(Tokens tokens, int index) {
        var name = tokens.get(index).value().toLowerCase(Locale.ROOT);
        if (name.equals(ClickHouseSettings.LAKE_DATABASE)) {
            throw refusal("the database " + name, "Name lake tables as namespace.table.");
        }
        var table = tokens.get(index + 2).value();
        if (name.equals("system")
                && tokens.get(index + 1).is(".")
                && SHOWS_STATEMENTS.matcher(table).matches()) {
            throw refusal("the table system." + table, "It shows others' statements, so ask ClickHouse's admin.");
        }
        if (isUsedAsFunction(tokens, index)
                && ((REACHES_OUTSIDE.matcher(name).matches() && functions.isScalar(name))
                        || (tokens.isCall(index)
                                && functions.isTableFunction(name)
                                && !HARMLESS_TABLE_FUNCTIONS.contains(name)))) {
            throw refusal("the function " + name, "SQL reads only tables.");
        }
        if (tokens.get(index).is("INSERT") && tokens.get(index + 1).is("INTO")) {
            throw refusal("INSERT", "SQL is read-only.");
        }
        if (tokens.get(index).is("TOTALS")
                && tokens.get(index - 1).is("WITH")
                && !tokens.get(index + 1).is("AS")) {
            throw refusal("WITH TOTALS", "Results have no place for it, so use WITH ROLLUP.");
        }
        if (tokens.get(index).is("Identifier") && tokens.get(index - 1).is(":")) {
            throw refusal("a parameter of type Identifier", "Write the name in the SQL.");
        }
        if (tokens.get(index).is("SETTINGS") && !tokens.get(index - 1).is(".")) {
            checkSettings(tokens, index + 1);
        }
    }

    private boolean isUsedAsFunction(Tokens tokens, int index) {
        int before = index - 1;
        while (tokens.get(before).is("(")) {
            before--;
        }
        return tokens.isCall(index)
                || tokens.get(before).is("APPLY")
                || (before < index - 1
                        && functions.takesLambda(tokens.get(before).value()));
    }

    private static void checkSettings(Tokens tokens, int start) {
        var first = tokens.get(start);
        if (!first.isName() || !(tokens.get(start + 1).is("=") || first.text().contains("_"))) {
            return;
        }
        for (int index = start;
                index < tokens.size() && !tokens.get(index).is(")", "UNION", "EXCEPT", "INTERSECT");
                index = tokens.after(index)) {
            var name = tokens.get(index).value();
            if ((index == start || tokens.get(index - 1).is(",")) && !FREE_SETTINGS.contains(name)) {
                throw refusal("the setting " + name, "Choose from %s.".formatted(String.join(", ", FREE_SETTINGS)));
            }
        }
    }

    private static TarnException refusal(String thing, String remedy) {
        return new TarnException(ErrorCode.FORBIDDEN, "%s is not allowed. %s".formatted(thing, remedy));
    }
}
