package io.tarn.cdc.schema;

import io.tarn.cdc.schema.ForeignKey.Action;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class ForeignKeyReader {
    private static final int NAME = 0;
    private static final int POSITION = 1;
    private static final int COLUMN = 2;
    private static final int PARENT_DATABASE = 3;
    private static final int PARENT_TABLE = 4;
    private static final int PARENT_COLUMN = 5;
    private static final Pattern RULES = Pattern.compile(
            "\\)(?: ON DELETE (CASCADE|SET NULL|[A-Z]+(?: ACTION| DEFAULT)?))?(?: ON UPDATE ([A-Z ]+))?,?$");

    private final Dictionary dictionary;
    private final Map<SourceName, List<Row>> parts;
    private final Map<SourceName, List<Row>> rules;

    ForeignKeyReader(Dictionary dictionary) {
        this.dictionary = dictionary;
        parts = dictionary.select(
                "constraint_name, ordinal_position, column_name, referenced_table_schema, referenced_table_name, referenced_column_name",
                "key_column_usage",
                "referenced_table_name IS NOT NULL");
        rules = parts.isEmpty() || dictionary.mariadb()
                ? Map.of()
                : dictionary.select("constraint_name, delete_rule, update_rule", "referential_constraints", "TRUE");
    }

    List<ForeignKey> of(SourceName table, List<Column> columns) {
        var byName = parts.getOrDefault(table, List.of()).stream()
                .sorted(Comparator.comparingLong(part -> part.number(POSITION)))
                .collect(Collectors.groupingBy(part -> part.text(NAME), TreeMap::new, Collectors.toList()));
        if (byName.isEmpty()) {
            return List.of();
        }
        var ownRules = dictionary.mariadb() ? shownRules(table, byName.keySet()) : rules.getOrDefault(table, List.of());
        var keys = new ArrayList<ForeignKey>();
        byName.forEach((name, own) -> keys.add(foreignKey(own, columns, rule(table, name, ownRules))));
        return List.copyOf(keys);
    }

    private ForeignKey foreignKey(List<Row> own, List<Column> columns, Row rule) {
        var first = own.getFirst();
        return new ForeignKey(
                first.text(NAME),
                own.stream()
                        .map(part -> Dictionary.spelled(part.text(COLUMN), columns))
                        .toList(),
                dictionary.folded(first.text(PARENT_DATABASE), first.text(PARENT_TABLE)),
                own.stream().map(part -> part.text(PARENT_COLUMN)).toList(),
                Action.of(rule.text(1)),
                Action.of(rule.text(2)));
    }

    private static Row rule(SourceName table, String name, List<Row> rules) {
        return rules.stream()
                .filter(rule -> rule.text(NAME).equals(name))
                .findFirst()
                .orElseThrow(() -> new TarnException(
                        ErrorCode.SOURCE_ERROR,
                        "foreign key '" + name + "' of table " + table
                                + " changed while it was being read. Try again."));
    }

    /** MariaDB hides {@code referential_constraints} from a user who may only read, but shows the table's text. */
    private List<Row> shownRules(SourceName table, Set<String> names) {
        var shown = new Row(dictionary
                        .queries()
                        .rows("SHOW CREATE TABLE " + table.quoted())
                        .getFirst())
                .text(1);
        var found = new ArrayList<Row>();
        for (var line : shown.lines().toList()) {
            var rule = RULES.matcher(line);
            for (var name : names) {
                if (declares(line, name) && rule.find()) {
                    found.add(new Row(Arrays.asList(name, rule.group(1), rule.group(2))));
                }
            }
        }
        return found;
    }

    /** How the name is quoted depends on the session's settings. */
    private static boolean declares(String line, String name) {
        return Stream.of(SourceName.quote(name), '"' + name.replace("\"", "\"\"") + '"', name)
                .anyMatch(quoted -> line.startsWith("  CONSTRAINT " + quoted + " FOREIGN KEY ("));
    }
}
