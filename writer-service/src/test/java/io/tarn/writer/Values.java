package io.tarn.writer;

import static java.util.stream.Collectors.groupingBy;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.batch.Vector;
import io.tarn.common.json.Json;
import io.tarn.writer.parquet.IcebergTypes;
import io.tarn.writer.table.Layout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.ByteBuffers;

/** Rows as lists of plain objects: into batches, out of them, and out of Iceberg's own reader. */
final class Values {
    /** A value that its column cannot hold. */
    record Text(String text) {}

    private Values() {}

    static List<Object> row(Object... values) {
        return Arrays.asList(values);
    }

    static Batch batch(List<Field> fields, List<List<Object>> rows) {
        var batch = new BatchBuilder(fields, rows.size());
        for (var row : rows) {
            for (int column = 0; column < fields.size(); column++) {
                if (row.get(column) instanceof Text unmapped) {
                    batch.appendUnmapped(column, unmapped.text());
                } else {
                    append(fields.get(column).type(), row.get(column), batch.column(column));
                }
            }
            batch.endRow();
        }
        return batch.build();
    }

    static List<List<Object>> rows(List<Field> fields, Batch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(row -> withUnmapped(
                        fields,
                        batch.unmappedValues(row),
                        column -> get(fields.get(column).type(), batch.column(column), row)))
                .toList();
    }

    static List<List<Object>> read(Table table, long snapshot) {
        var fields =
                Layout.fieldsOf(table.schemas().get(table.snapshot(snapshot).schemaId()));
        try (var records = IcebergGenerics.read(table).useSnapshot(snapshot).build()) {
            var rows = new ArrayList<List<Object>>();
            for (Record record : records) {
                var json = (String) record.getField(Unmapped.COLUMN);
                Map<?, ?> unmapped = json == null ? Map.of() : Json.read(json, Map.class);
                rows.add(withUnmapped(fields, unmapped, column -> plain(record.get(column))));
            }
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<List<Object>> read(Table table) {
        return read(table, table.currentSnapshot().snapshotId());
    }

    static Map<List<Object>, Long> counted(List<List<Object>> rows) {
        return rows.stream().collect(groupingBy(row -> row, Collectors.counting()));
    }

    private static List<Object> withUnmapped(List<Field> fields, Map<?, ?> unmapped, IntFunction<Object> values) {
        return IntStream.range(0, fields.size())
                .mapToObj(column -> unmapped.get(fields.get(column).name()) instanceof String text
                        ? new Text(text)
                        : values.apply(column))
                .toList();
    }

    private static Object plain(Object value) {
        return switch (value) {
            case LocalDate date -> (int) date.toEpochDay();
            case LocalDateTime time -> plain(time.atOffset(ZoneOffset.UTC));
            case OffsetDateTime time -> ChronoUnit.MICROS.between(Instant.EPOCH, time.toInstant());
            case null, default -> value;
        };
    }

    private static Object get(DataType type, Vector vector, int row) {
        if (vector.isNull(row)) {
            return null;
        }
        if (type instanceof DataType.ListOf list && vector instanceof ListVector lists) {
            return IntStream.range(lists.start(row), lists.end(row))
                    .mapToObj(element -> get(list.element(), lists.elements(), element))
                    .toList();
        }
        return IcebergTypes.boxed(type, vector, row);
    }

    private static void append(DataType type, Object value, Vector vector) {
        switch (value) {
            case null -> vector.appendNull();
            case Boolean flag -> ((LongVector) vector).append(flag ? 1 : 0);
            case Float number -> ((LongVector) vector).append(Float.floatToRawIntBits(number));
            case Double number -> ((LongVector) vector).append(Double.doubleToRawLongBits(number));
            case BigDecimal number -> ((DataType.Decimal) type).append(number.unscaledValue(), vector);
            case Number number -> ((LongVector) vector).append(number.longValue());
            case String text -> ((BytesVector) vector).append(text);
            case ByteBuffer bytes -> ((BytesVector) vector).append(ByteBuffers.toByteArray(bytes));
            default -> {
                var lists = (ListVector) vector;
                ((List<?>) value)
                        .forEach(element -> append(((DataType.ListOf) type).element(), element, lists.elements()));
                lists.endList();
            }
        }
    }
}
