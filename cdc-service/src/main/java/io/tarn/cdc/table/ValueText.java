package io.tarn.cdc.table;

import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values of a batch as text, close to how MySQL prints them in UTC. */
public final class ValueText {
    private static final long MICROS = 1_000_000;
    private static final DateTimeFormatter DATE_TIME = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .appendLiteral(' ')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .toFormatter(Locale.ROOT);

    private ValueText() {}

    /** Null for NULL. A value that its column could not hold gives its unmapped text. */
    public static @Nullable String of(Field field, Batch batch, int column, int row) {
        var values = batch.column(column);
        return values.isNull(row) ? batch.unmappedValues(row).get(field.name()) : of(field.type(), values, row);
    }

    static String of(DataType type, Vector values, int row) {
        return switch (type) {
            case DataType.Decimal decimal -> decimal.get(values, row).toPlainString();
            case DataType.ListOf list -> {
                var lists = (ListVector) values;
                yield IntStream.range(lists.start(row), lists.end(row))
                        .mapToObj(element -> of(list.element(), lists.elements(), element))
                        .collect(joining(",", "[", "]"));
            }
            case Primitive.STRING -> ((BytesVector) values).text(row);
            case Primitive.BINARY -> HexFormat.of().formatHex(((BytesVector) values).copy(row));
            case Primitive primitive -> of(primitive, ((LongVector) values).get(row));
            default -> throw new IllegalArgumentException("MySQL has no " + type);
        };
    }

    private static String of(Primitive type, long value) {
        return switch (type) {
            case FLOAT -> Float.toString(Float.intBitsToFloat((int) value));
            case DOUBLE -> Double.toString(Double.longBitsToDouble(value));
            case DATE -> LocalDate.ofEpochDay(value).toString();
            case TIMESTAMP, TIMESTAMPTZ ->
                DATE_TIME.format(LocalDateTime.ofEpochSecond(
                        Math.floorDiv(value, MICROS), (int) Math.floorMod(value, MICROS) * 1_000, ZoneOffset.UTC));
            default -> Long.toString(value);
        };
    }
}
