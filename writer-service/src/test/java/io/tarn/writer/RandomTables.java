package io.tarn.writer;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.DataType.Primitive;
import io.tarn.common.batch.Field;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableShape;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random shapes and values. Values are drawn from few, so that keys and partitions repeat. */
final class RandomTables {
    static final List<DataType> TYPES = Stream.<DataType>concat(
                    Arrays.stream(Primitive.values()),
                    Stream.of(
                            new DataType.Decimal(5, 2),
                            new DataType.Decimal(15, 2),
                            new DataType.Decimal(20, 0),
                            new DataType.Decimal(38, 2),
                            new DataType.ListOf(Primitive.FLOAT)))
            .toList();

    private static final List<String> NAMES = List.of(
            "id",
            "a b",
            "a_x20b",
            "a.b",
            "größe",
            "名前",
            "1st",
            "status",
            "at",
            "at_month",
            "id_bucket_3",
            "x-y",
            "note",
            "file_path");
    private static final List<String> TRANSFORMS =
            List.of("identity", "year", "month", "day", "hour", "bucket[3]", "truncate[2]", "void");

    private final Random random;

    RandomTables(Random random) {
        this.random = random;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    TableShape shape() {
        var fields = new ArrayList<Field>();
        for (int count = 1 + random.nextInt(6); count > 0; count--) {
            fields.add(new Field(
                    unusedName(fields), fields.isEmpty() && random.nextBoolean() ? Primitive.INT : pick(TYPES)));
        }
        return shape(fields);
    }

    TableShape shape(List<Field> fields) {
        var names = fields.stream().map(Field::name).toList();
        var key = random.nextInt(4) == 0 ? names : names.subList(0, 1 + random.nextInt(Math.min(2, names.size())));
        var parts = new ArrayList<Partitioning.Part>();
        for (Field field : fields) {
            var part = new Partitioning.Part(field.name(), pick(TRANSFORMS));
            if (parts.size() < 2 && random.nextBoolean() && fits(part, field)) {
                parts.add(part);
            }
        }
        return new TableShape(
                List.copyOf(fields), key, new Partitioning(parts), Duration.ofDays(7), random.nextInt(5) == 0);
    }

    String unusedName(List<Field> fields) {
        return pick(NAMES.stream()
                .filter(name -> fields.stream().noneMatch(field -> field.name().equals(name)))
                .toList());
    }

    List<Object> row(List<Field> fields, int variety) {
        return fields.stream().map(field -> value(field.type(), variety)).toList();
    }

    Object value(DataType type, int variety) {
        int number = random.nextInt(variety) - variety / 3;
        if (random.nextInt(10) == 0) {
            return type == Primitive.DATE && random.nextBoolean()
                    ? new Values.Text("0000-00-0" + random.nextInt(2))
                    : null;
        }
        return switch (type) {
            case DataType.Decimal decimal ->
                new BigDecimal(
                        BigInteger.valueOf(number % 999).multiply(BigInteger.TEN.pow(decimal.precision() - 3)),
                        decimal.scale());
            case DataType.StructOf _, DataType.MapOf _ ->
                throw new IllegalArgumentException("No table here has a " + type);
            case DataType.ListOf list ->
                IntStream.range(0, random.nextInt(4))
                        .mapToObj(_ -> value(list.element(), variety))
                        .toList();
            case Primitive primitive ->
                switch (primitive) {
                    case BOOLEAN -> number % 2 == 0;
                    case INT -> number;
                    case DATE -> number * 20;
                    case LONG -> number == 1 ? Long.MAX_VALUE - 1 : number * 3_000_000_000L;
                    case TIMESTAMP, TIMESTAMPTZ -> number * 900_000_000_000L + random.nextInt(2);
                    case FLOAT -> number == 2 ? Float.NEGATIVE_INFINITY : number / 3f;
                    case DOUBLE -> number == 2 ? -0.0 : number / 3d;
                    case STRING -> number == 0 ? "" : (number % 2 == 0 ? "é😀 of some length " : "K") + number;
                    case BINARY ->
                        ByteBuffer.wrap(
                                number == 0
                                        ? new byte[0]
                                        : BigInteger.valueOf(number * 77L).toByteArray());
                };
        };
    }

    static DataType wider(DataType type) {
        return switch (type) {
            case Primitive.INT -> Primitive.LONG;
            case Primitive.FLOAT -> Primitive.DOUBLE;
            case DataType.Decimal decimal ->
                new DataType.Decimal(Math.min(38, decimal.precision() + 8), decimal.scale());
            default -> type;
        };
    }

    static Object widen(Object value, DataType type) {
        if (value instanceof Integer number && type == Primitive.LONG) {
            return number.longValue();
        }
        return value instanceof Float number && type == Primitive.DOUBLE ? (Object) number.doubleValue() : value;
    }

    private static boolean fits(Partitioning.Part part, Field field) {
        try {
            new Partitioning(List.of(part)).check("table", List.of(field));
            return true;
        } catch (TarnException _) {
            return false;
        }
    }
}
