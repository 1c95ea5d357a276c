package io.tarn.query.load.run;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.load.type.Names;
import io.tarn.query.syntax.Guard;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A load's SELECT, and what it tells about the fields that it reads. */
final class LoadSql {
    static final String SOURCE = "source";

    private static final String[] OVER_NUMBERS = {"arraySum", "arrayAvg", "arrayMin", "arrayMax", "arrayProduct"};

    private final Tokens tokens;
    private final Set<String> names = new LinkedHashSet<>();
    private final Set<String> calculatedWith = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> renamed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final boolean takesAllFields;
    private final boolean comparesAllFields;
    private final boolean keepsEveryRow;

    LoadSql(@Nullable String sql, Guard guard) {
        tokens = new Tokens(requireNonNullElse(sql, "SELECT * FROM " + SOURCE));
        guard.checkStatement(tokens);
        var listed = plainSelectItems();
        for (int index = 0; index < tokens.size(); index++) {
            if (tokens.get(index).isName() && !tokens.isCall(index)) {
                var name = tokens.get(index).value();
                names.add(name);
                if (!listed.contains(index)) {
                    calculatedWith.add(name);
                } else if (tokens.get(index + 1).is("AS")) {
                    renamed.add(name);
                }
            }
        }
        if (!names.contains(SOURCE) || !tokens.get(0).is("SELECT", "WITH", "FROM", "(")) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL, "a load's SQL must be a SELECT that reads FROM source. Correct it.");
        }
        takesAllFields = has("COLUMNS")
                || IntStream.range(0, tokens.size())
                        .anyMatch(index -> tokens.get(index).is("*")
                                && tokens.get(index - 1).is("SELECT", "DISTINCT", ",", "."));
        comparesAllFields = has("UNION", "INTERSECT", "APPLY", "ALL", "LIMIT");
        keepsEveryRow = !has("WHERE", "PREWHERE", "JOIN", "GROUP", "HAVING", "QUALIFY", "LIMIT", "EXCEPT", "arrayJoin");
    }

    /** As the SQL spells the field, if it names it. */
    Optional<String> spelling(String field) {
        return Names.find(field, names);
    }

    boolean takesAllFields() {
        return takesAllFields;
    }

    /** Others than the source. */
    boolean readsTables() {
        return !statement(new Window(Instant.EPOCH, Instant.EPOCH), false)
                .references()
                .isEmpty();
    }

    boolean keepsEveryRow() {
        return keepsEveryRow;
    }

    /** Whether it reads all of the source once, and nothing else. It may say no where that is so. */
    boolean readsEachRecordOnce() {
        if (has("LIMIT", "FETCH", "TOP")
                || where(index -> tokens.isKeyword(index, "SELECT", "FROM")).count() != 2) {
            return false;
        }
        int from = where(index -> tokens.isKeyword(index, "FROM")).sum();
        int next = from + (tokens.get(from + 2).is("AS") ? 4 : 2);
        return tokens.get(from + 1).value().equals(SOURCE)
                && (next == tokens.size() || tokens.get(next).is("WHERE", "GROUP", "ORDER", "ARRAY", "LEFT"))
                && where(this::mayNameTable).findAny().isEmpty();
    }

    boolean calculatesWith(String field) {
        return comparesAllFields || calculatedWith.contains(field);
    }

    /** Whether the field only ever becomes the result's column of the same name. */
    boolean passesOn(String field) {
        return !calculatesWith(field) && !renamed.contains(field);
    }

    /**
     * @param withNullElements whether sums over arrays must take elements that may be NULL. ClickHouse refuses those, and
     *     every field of a JSON object may be. One NULL makes the sum NULL.
     */
    Statement statement(Window window, boolean withNullElements) {
        var edits = new HashMap<Span, String>();
        for (int index = 0; index < tokens.size(); index++) {
            if (!tokens.isCall(index)) {
                continue;
            }
            var function = tokens.get(index);
            int end = tokens.after(index + 1);
            if (function.is("run_start", "run_end")) {
                var time = function.is("run_start") ? window.start() : window.end();
                edits.put(
                        new Span(index, end),
                        "fromUnixTimestamp64Milli(toInt64(%d), 'UTC')".formatted(time.toEpochMilli()));
            } else if (withNullElements && function.is(OVER_NUMBERS)) {
                boolean hasLambda = tokens.split(
                                        new Span(index + 2, end - 1),
                                        at -> tokens.get(at).is(","))
                                .size()
                        > 1;
                edits.put(
                        new Span(index, index + 1),
                        "arrayElement(arrayMap(_tarn_all -> if(arrayExists(_tarn_one -> isNull(_tarn_one), _tarn_all), NULL, %s(_tarn_one -> assumeNotNull(_tarn_one), _tarn_all)), [%s"
                                .formatted(function.text(), hasLambda ? "arrayMap" : ""));
                edits.put(new Span(end - 1, end), ")]), 1)");
            }
        }
        return Statement.parse(tokens.text(tokens.all(), edits));
    }

    /** Whether the result's column of this name is the source's field, whatever the SQL joins to it. */
    boolean selectsFromSource(String field) {
        int from = 0;
        while (from < tokens.size() && !tokens.isKeyword(from, "FROM")) {
            from = tokens.after(from);
        }
        if (from < 2
                || !tokens.get(0).is("SELECT")
                || !tokens.get(from + 1).value().equals(SOURCE)
                || has("UNION", "GROUP", "RIGHT", "FULL", "ARRAY")) {
            return false;
        }
        var alias = tokens.get(from + (tokens.get(from + 2).is("AS") ? 3 : 2)).value();
        var forms = "((%s|%s) \\. )?%s( (?i:AS) %3$s)?".formatted(SOURCE, Pattern.quote(alias), Pattern.quote(field));
        return tokens.split(new Span(1, from), at -> tokens.get(at).is(",")).stream()
                .map(item -> IntStream.range(item.start(), item.end())
                        .mapToObj(at -> tokens.get(at).isName()
                                ? tokens.get(at).value()
                                : tokens.get(at).text())
                        .collect(joining(" ")))
                .anyMatch(item -> item.matches(forms));
    }

    private boolean mayNameTable(int index) {
        return tokens.isKeyword(index, "JOIN")
                ? !tokens.get(index - 1).is("ARRAY")
                : tokens.isKeyword(index, "IN")
                        && tokens.get(index + (tokens.get(index + 1).is("(") ? 2 : 1))
                                .isName();
    }

    private boolean has(String... words) {
        return where(index -> tokens.isKeyword(index, words)).findAny().isPresent();
    }

    private IntStream where(IntPredicate place) {
        return IntStream.range(0, tokens.size()).filter(place);
    }

    /** The places of the names that stand alone between SELECT and FROM. */
    private Set<Integer> plainSelectItems() {
        var places = new HashSet<Integer>();
        for (int index = 1;
                tokens.get(0).is("SELECT") && index < tokens.size() && !tokens.isKeyword(index, "FROM");
                index = tokens.after(index)) {
            if (tokens.get(index - 1).is("SELECT", "DISTINCT", ",")
                    && tokens.get(index + 1).is(",", "FROM", "AS")) {
                places.add(index);
            }
        }
        return places;
    }
}
