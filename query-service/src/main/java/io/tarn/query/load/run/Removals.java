package io.tarn.query.load.run;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.ColumnType.Scalar;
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

    Removals(Setting setting, Target target, Mapping mapping, List<String> tablesKey) {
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
    }

    /** @param removed the SQL's result for the rows that leave the source */
    Optional<Found> find(String removed, TableName stage, Map<String, String> options) {
        var scratch = setting.scratch();
        var keys = scratch.lasting(key.columns());
        var names = Quote.names(key.columns().stream().map(Column::name).toList());
        long leaving = scratch.execute(Stages.insert(keys, key.columns(), key.selectFitting(removed)), options);
        // A filter or join may have let the old row in, and give nothing for it now.
        long arriving = hasKey
                ? scratch.execute(
                        Stages.insert(keys, key.columns(), "SELECT %s FROM %s".formatted(names, Quote.name(stage))),
                        Map.of())
                : 0;
        var identity = key.columns().stream().allMatch(Removals::comparesPlainly)
                ? "(" + names + ")"
                : "sipHash128(toString(tuple(%s)))".formatted(names);
        var condition = "%1$s IN (SELECT %1$s FROM %2$s)".formatted(identity, Quote.name(keys));
        long found =
                scratch.count("SELECT 1 FROM %s WHERE %s".formatted(Quote.name(target.name()), condition), Map.of());
        if (found > leaving + arriving || (found < leaving && mustHoldAll())) {
            throw new TarnException(
                    ErrorCode.KEY_NOT_UNIQUE,
                    "%d rows left the source, but %d rows of %s have their %s. Set 'key' to columns that tell its rows apart."
                            .formatted(leaving, found, target.name(), hasKey ? "key" : "values"));
        }
        return found == 0 ? Optional.empty() : Optional.of(new Found(new Handover.Removal(keys, condition), found));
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
