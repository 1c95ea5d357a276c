package io.tarn.query.mirror;

import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.LongVector;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** Watches for dates outside the years 1900 to 2299. Older servers show them clamped, and newer ones cannot parse them as a Date32. */
final class FarDates {
    private static final long FIRST_DAY = LocalDate.of(1900, 1, 1).toEpochDay();
    private static final long END_DAY = LocalDate.of(2300, 1, 1).toEpochDay();
    private static final long MICROS_A_DAY = TimeUnit.DAYS.toMicros(1);

    private final BooleanSupplier serverHoldsThem;
    private final BiConsumer<TableName, String> warnings;
    private final Set<List<Object>> seen = ConcurrentHashMap.newKeySet();

    FarDates(BooleanSupplier serverHoldsThem, BiConsumer<TableName, String> warnings) {
        this.serverHoldsThem = serverHoldsThem;
        this.warnings = warnings;
    }

    static boolean areHeldBy(Server server) {
        var last = LocalDate.of(9999, 12, 31);
        return Map.of("date", 1L, "timestamp", MICROS_A_DAY).entrySet().stream().allMatch(unit -> {
            var value = new LongVector(1);
            value.append(last.toEpochDay() * unit.getValue());
            var shown =
                    server.rows("SELECT toString(value) FROM " + NativeBlock.asQuery(Wire.of(unit.getKey()), value));
            return shown.getFirst().get(0).asText().startsWith(last.toString());
        });
    }

    void check(TableName table, Column column, LongVector values) {
        boolean isDate = column.wire().type() == Primitive.DATE;
        long unit = isDate ? 1 : MICROS_A_DAY;
        for (int row = 0; row < values.size(); row++) {
            long value = values.get(row);
            if (value < FIRST_DAY * unit || value >= END_DAY * unit) {
                found(table, column, LocalDate.ofEpochDay(Math.floorDiv(value, unit)), isDate);
                return;
            }
        }
    }

    private void found(TableName table, Column column, LocalDate date, boolean isDate) {
        if (seen.contains(List.of(table, column))) {
            return;
        }
        if (!serverHoldsThem.getAsBoolean()) {
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "column '%s' of %s has the date %s, and this ClickHouse holds only the years 1900 to 2299. Give it the type string under 'types', or exclude it."
                            .formatted(column.name(), table, date));
        }
        if (seen.add(List.of(table, column)) && isDate && column.override() == null) {
            warnings.accept(
                    table,
                    "Column '%s' has the date %s. It reads right, but ClickHouse clamps a literal outside 1900 to 2299 that a query compares it with. The type DateTime64(0) under 'types' avoids that."
                            .formatted(column.name(), date));
        }
    }
}
