package io.tarn.query.load.run;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.ColumnType.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the target's rows that the updates and deletes of an Iceberg table take out. */
final class Removals {
    private final Setting setting;
    private final Target target;
    private final Mapping key;

    /** False if rows are found by all their values. */
    private final boolean hasKey;

    record Found(Handover.Removal removal, long rows) {}

    Removals(Setting setting, Target target, Mapping mapping, List<String> tablesKey, Attempt attempt) {
        this.setting = setting;
        this.target = target;
        var written = mapping.columns().stream().map(Column::name).toList();
        var given = setting.spec().key();
        var names = given.isEmpty()
                        && written.containsAll(tablesKey)
                        && tablesKey.stream().allMatch(setting.sql()::passesOn)
                ? tablesKey
                : given;
        if (!written.containsAll(names)) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "the key %s must be among the columns that the load writes: %.500s.".formatted(names, written));
        }
        if (setting.spec().pauseBetweenRuns().isPresent() && target.way() != Target.Way.MOVE) {
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "Tarn applies updates and deletes only to a MergeTree that is not replicated, and %s is a %s. Use one, or set 'interval: once'."
                            .formatted(target.name(), target.engine()));
        }
        hasKey = !names.isEmpty();
        key = hasKey
                ? new Mapping(mapping.pairs().stream()
                        .filter(pair -> names.contains(pair.to().name()))
                        .toList())
                : mapping;
        boolean removes = setting.spec().pauseBetweenRuns().isPresent()
                || setting.spec().startTime().isPresent();
        if (removes && setting.sql().readsTables() && !isKeyOfSource(attempt)) {
            throw TarnException.invalid(
                    "the SQL reads another table, so a deleted row would stay in the target once its match there has gone. Set 'key' to columns that it selects unchanged and under their own names, as in SELECT source.id AS id, ... FROM source JOIN ..., with no GROUP BY, UNION, or RIGHT, FULL or ARRAY JOIN. Or load the whole table with 'interval: once'.");
        }
    }

    Optional<Found> find(Rows.Query rows, Attempt attempt, TableName stage) {
        if (rows.removed() == null) {
            return Optional.empty();
        }
        var options = attempt.options();
        var scratch = setting.scratch();
        var keys = scratch.lasting(key.columns());
        var names = Quote.names(key.columns().stream().map(Column::name).toList());
        var identity = key.columns().stream().allMatch(Removals::comparesPlainly) ? "(" + names + ")" : hash(names);
        var condition = "%1$s IN (SELECT %1$s FROM %2$s)".formatted(identity, Quote.name(keys));
        long leaving = scratch.execute(
                Stages.insert(keys, key.columns(), key.selectFitting(attempt.queryOfRemoved(rows.removed()))), options);
        if (hasKey && !setting.sql().keepsEveryRow()) {
            // A filter or join may have let the old row in, and give nothing for it now.
            var others = new ArrayList<>(List.of(stage));
            if (setting.sql().readsTables()) {
                var gone = scratch.lasting(key.columns());
                scratch.execute(
                        Stages.insert(gone, key.columns(), key.selectFitting(attempt.asSource(keysGone(rows)))),
                        options);
                others.add(gone);
            }
            for (var other : others) {
                var unlisted =
                        "SELECT DISTINCT %s FROM %s WHERE NOT (%s)".formatted(names, Quote.name(other), condition);
                scratch.execute(Stages.insert(keys, key.columns(), unlisted), Map.of());
            }
        }
        var counts = scratch.rows(
                        """
                SELECT sum(_tarn_found), countIf(_tarn_found > _tarn_listed) FROM (
                  SELECT sum(_tarn_held) AS _tarn_found, sum(1 - _tarn_held) AS _tarn_listed FROM (
                    SELECT %1$s AS _tarn_identity, 1 AS _tarn_held FROM %2$s WHERE %3$s
                    UNION ALL SELECT %1$s AS _tarn_identity, 0 FROM %4$s)
                  GROUP BY _tarn_identity)""".formatted(
                                "tuple(" + identity + ")", Quote.name(target.name()), condition, Quote.name(keys)),
                        Map.of())
                .getFirst();
        long found = counts.get(0).asLong();
        if (counts.get(1).asLong() > 0 || (found < leaving && mustHoldAll())) {
            throw new TarnException(
                    ErrorCode.KEY_NOT_UNIQUE,
                    "%d rows left the source, but %d rows of %s have their %s. Set 'key' to columns that tell its rows apart."
                            .formatted(leaving, found, target.name(), hasKey ? "key" : "values"));
        }
        return found == 0 ? Optional.empty() : Optional.of(new Found(new Handover.Removal(keys, condition), found));
    }

    private boolean isKeyOfSource(Attempt attempt) {
        var fields = attempt.columns().stream().map(SourceColumn::field).toList();
        return hasKey
                && fields.containsAll(selectedKey())
                && selectedKey().stream().allMatch(setting.sql()::selectsFromSource);
    }

    /** The removed rows whose key no unchanged row of the source has. */
    private String keysGone(Rows.Query rows) {
        return """
                SELECT * FROM (%2$s) WHERE %1$s NOT IN (SELECT _tarn_key FROM (
                    SELECT %1$s AS _tarn_key, 1 AS _tarn_rows FROM (%3$s) WHERE %1$s IN (SELECT %1$s FROM (%2$s))
                    UNION ALL SELECT %1$s, -1 FROM (%4$s))
                GROUP BY _tarn_key HAVING sum(_tarn_rows) > 0)""".formatted(hash(Quote.names(selectedKey())), rows.removed(), rows.all(), rows.added());
    }

    private List<String> selectedKey() {
        return key.pairs().stream().map(pair -> pair.from().name()).toList();
    }

    private static String hash(String columns) {
        return "sipHash128(toString(tuple(%s)))".formatted(columns);
    }

    /** Without a key, a row that is not found may be there with other values, as the SQL gave them earlier. */
    private boolean mustHoldAll() {
        return !hasKey && setting.spec().startFrom().equals(LoadSpec.BEGINNING);
    }

    /** NULL and NaN equal nothing. */
    private static boolean comparesPlainly(Column column) {
        return ColumnType.parse(column.type()) instanceof Scalar scalar && !scalar.nullable() && !scalar.is("Float.*");
    }
}
