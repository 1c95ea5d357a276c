package io.tarn.query.load.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Lake;
import io.tarn.query.load.feed.NotYet;
import io.tarn.query.sql.TimeTravel;
import io.tarn.query.syntax.Reference;
import io.tarn.query.syntax.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Makes the tables that a load's SQL names readable in the target's ClickHouse, those of the lake as of one commit. */
final class Joins {
    private final Map<TableName, Map<Optional<Reference.AsOf>, String>> relations = new HashMap<>();
    private final Map<String, String> options;

    Joins(Setting setting, Statement statement) {
        var tools = setting.tools();
        var versions = tools.agreement().pin(statement.tables());
        options = Lake.options(versions.values());
        for (Reference reference : statement.references()) {
            var name = reference.name();
            var version = versions.get(name);
            var asOf = Optional.ofNullable(reference.asOf());
            String relation = null;
            if (version != null) {
                var rows = tools.lake()
                        .select(asOf.map(then ->
                                        TimeTravel.find(version, then, Map.of()).version())
                                .orElse(version));
                relation = setting.isInOwnClickHouse()
                        ? rows
                        : setting.scratch().copyOf(tools.own(), needed(setting, rows), options, true);
            } else if (name.connection() != null || !exists(setting.scratch().clickHouse(), name)) {
                if (name.connection() != null || !exists(tools.own(), name)) {
                    throw missing(name, tools.services().definitions());
                }
                relation = setting.scratch()
                        .copyOf(tools.own(), needed(setting, "SELECT * FROM " + Quote.name(name)), Map.of(), false);
            }
            if (relation != null) {
                relations.computeIfAbsent(name, _ -> new HashMap<>()).put(asOf, relation);
            }
        }
    }

    Map<String, String> options() {
        return options;
    }

    String render(Statement statement) {
        return statement.render(statement.references().stream()
                .filter(reference -> relations.containsKey(reference.name()))
                .collect(toMap(
                        reference -> reference,
                        reference -> requireNonNull(requireNonNull(relations.get(reference.name()))
                                .get(Optional.ofNullable(reference.asOf()))))));
    }

    /** Only the columns that the SQL names are copied. */
    private String needed(Setting setting, String rows) {
        var named = Scratch.describe(setting.tools().own(), rows, options).stream()
                .map(column -> column.name())
                .filter(name -> setting.sql().spelling(name).isPresent())
                .toList();
        return named.isEmpty() || setting.sql().takesAllFields()
                ? rows
                : "SELECT %s FROM (%s)".formatted(Quote.names(named), rows);
    }

    private static boolean exists(ClickHouse clickHouse, TableName name) {
        return Target.find(clickHouse, name).isPresent();
    }

    /** One file may define a load together with the job or layer whose table it joins. */
    private static RuntimeException missing(TableName name, Definitions definitions) {
        boolean isComing = definitions.jobs().stream()
                        .anyMatch(job -> name.namespace().equals(job.spec().namespace())
                                || name.namespace().startsWith(job.name().replace('-', '_') + "_"))
                || definitions.list(Definitions.LAYERS).stream()
                        .anyMatch(layer -> layer.spec().target().equals(name));
        return isComing ? new NotYet("there is no table %s yet.".formatted(name)) : Lake.unknown(name);
    }
}
