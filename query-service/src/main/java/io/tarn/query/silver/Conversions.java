package io.tarn.query.silver;

import static io.tarn.common.batch.DataType.Primitive.BINARY;
import static io.tarn.common.batch.DataType.Primitive.BOOLEAN;
import static io.tarn.common.batch.DataType.Primitive.DATE;
import static io.tarn.common.batch.DataType.Primitive.DOUBLE;
import static io.tarn.common.batch.DataType.Primitive.FLOAT;
import static io.tarn.common.batch.DataType.Primitive.INT;
import static io.tarn.common.batch.DataType.Primitive.LONG;
import static io.tarn.common.batch.DataType.Primitive.STRING;
import static io.tarn.common.batch.DataType.Primitive.TIMESTAMP;
import static io.tarn.common.batch.DataType.Primitive.TIMESTAMPTZ;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.StructVector;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.RowBinary;
import io.tarn.query.layer.Column;
import io.tarn.query.syntax.Tokens;
import io.tarn.query.syntax.Tokens.Span;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The one place that says which lake type each ClickHouse type becomes, and how its bytes are read. */
final class Conversions {
    private static final int MICRO_DIGITS = 6;

    private final Column column;
    private final boolean binary;
    private final boolean fullUnsigned;
    private final boolean emptyIsNull;
    private final Tokens tokens;

    private Conversions(Column column, boolean binary, boolean fullUnsigned, boolean emptyIsNull) {
        this.fullUnsigned = fullUnsigned;
        this.emptyIsNull = emptyIsNull;
        this.column = column;
        this.binary = binary;
        tokens = new Tokens(column.type());
    }

    /**
     * @param binary whether the column's strings are bytes, which ClickHouse cannot tell from text
     * @param fullUnsigned whether a UInt64 may use all its bits. Most are counts, which divide badly as decimals.
     * @param emptyIsNull whether an empty list stands for NULL
     */
    static Conversion of(Column column, boolean binary, boolean fullUnsigned, boolean emptyIsNull) {
        var conversions = new Conversions(column, binary, fullUnsigned, emptyIsNull);
        return conversions.of(conversions.tokens.all());
    }

    private Conversion of(Span type) {
        var text = tokens.text(type);
        var arguments = type.end() > type.start() + 1
                ? tokens.split(
                        new Span(type.start() + 2, type.end() - 1),
                        index -> tokens.get(index).is(","))
                : List.<Span>of();
        return switch (tokens.get(type.start()).text()) {
            case "Nullable" -> nullable(of(arguments.getFirst()));
            case "LowCardinality" -> of(arguments.getFirst());
            case "Array" -> {
                var element = of(arguments.getFirst());
                yield repeated(
                        new DataType.ListOf(element.type()), "Array(" + element.sentAs() + ")", element.reader());
            }
            case "Map" -> map(of(arguments.getFirst()), of(arguments.getLast()));
            case "Tuple" -> struct(arguments);
            case "Bool" -> number(BOOLEAN, text, source -> source.int8() == 0 ? 0 : 1);
            case "Int8" -> number(INT, text, RowBinary::int8);
            case "UInt8" -> number(INT, text, source -> Byte.toUnsignedInt(source.int8()));
            case "Int16" -> number(INT, text, RowBinary::int16);
            case "UInt16" -> number(INT, text, source -> Short.toUnsignedInt(source.int16()));
            case "Int32" -> number(INT, text, RowBinary::int32);
            case "UInt32" -> number(LONG, text, source -> Integer.toUnsignedLong(source.int32()));
            case "Int64" -> number(LONG, text, RowBinary::int64);
            case "UInt64" -> fullUnsigned ? decimal(20, 0) : number(LONG, text, this::count);
            case "Float32" -> number(FLOAT, text, RowBinary::int32);
            case "Float64" -> number(DOUBLE, text, RowBinary::int64);
            case "Decimal" -> decimal(integer(arguments.getFirst()), integer(arguments.getLast()));
            case "Date" -> number(DATE, text, source -> Short.toUnsignedInt(source.int16()));
            case "Date32" -> number(DATE, text, RowBinary::int32);
            case "DateTime" ->
                number(
                        arguments.isEmpty() ? TIMESTAMP : TIMESTAMPTZ,
                        text,
                        source -> Integer.toUnsignedLong(source.int32()) * 1_000_000);
            case "DateTime64" -> timestamp(text, integer(arguments.getFirst()), arguments.size() > 1);
            case "String" -> binary ? bytes(text, RowBinary::length) : string();
            case "FixedString" -> fixed(text, integer(arguments.getFirst()));
            case "Enum8", "Enum16", "UUID", "IPv4", "IPv6", "Int128", "UInt128", "Int256", "UInt256" -> string();
            default -> throw refusal("has the type %s, which the lake lacks. CAST it to another".formatted(text));
        };
    }

    private long count(RowBinary source) {
        long value = source.int64();
        if (value < 0) {
            throw refusal("has a value that is too large for a long. Wrap it in toUInt64()");
        }
        return value;
    }

    private int integer(Span argument) {
        return Integer.parseInt(tokens.text(argument));
    }

    private static Conversion nullable(Conversion value) {
        var reader = value.reader();
        return new Conversion(value.type(), "Nullable(" + value.sentAs() + ")", (source, target) -> {
            if (source.int8() == 0) {
                reader.read(source, target);
            } else {
                target.appendNull();
            }
        });
    }

    private Conversion map(Conversion key, Conversion value) {
        if (key.type().isNested()) {
            throw refusal("is a map with nested keys. Give it plain ones");
        }
        return repeated(
                new DataType.MapOf(key.type(), value.type()),
                "Map(%s, %s)".formatted(key.sentAs(), value.sentAs()),
                inTurn(List.of(key, value)));
    }

    private Conversion struct(List<Span> elements) {
        var fields = new ArrayList<Field>();
        var parts = new ArrayList<Conversion>();
        for (Span element : elements) {
            if (element.start() == element.end()) {
                throw refusal("is an empty tuple. Leave it out");
            }
            boolean named = tokens.get(element.start() + 1).isName();
            parts.add(of(new Span(element.start() + (named ? 1 : 0), element.end())));
            fields.add(new Field(
                    named ? tokens.get(element.start()).value() : "field_" + parts.size(),
                    parts.getLast().type()));
        }
        return new Conversion(
                new DataType.StructOf(List.copyOf(fields)),
                parts.stream().map(Conversion::sentAs).collect(joining(", ", "Tuple(", ")")),
                inTurn(parts));
    }

    private static Conversion.Reader inTurn(List<Conversion> parts) {
        return (source, target) -> {
            var structs = (StructVector) target;
            for (int part = 0; part < parts.size(); part++) {
                parts.get(part).reader().read(source, structs.fields().get(part));
            }
            structs.endStruct();
        };
    }

    private Conversion repeated(DataType type, String sentAs, Conversion.Reader element) {
        return new Conversion(type, sentAs, (source, target) -> {
            var lists = (ListVector) target;
            int length = source.length();
            if (length == 0 && emptyIsNull) {
                lists.appendNull();
                return;
            }
            for (int left = length; left > 0; left--) {
                element.read(source, lists.elements());
            }
            lists.endList();
        });
    }

    private static Conversion number(DataType type, String sentAs, ToLongFunction<RowBinary> value) {
        return new Conversion(
                type, sentAs, (source, target) -> ((LongVector) target).append(value.applyAsLong(source)));
    }

    private Conversion timestamp(String sentAs, int digits, boolean zoned) {
        if (digits > MICRO_DIGITS) {
            throw refusal("is finer than the lake's microseconds. Wrap it in toDateTime64(x, 6)");
        }
        long factor = Math.powExact(10L, MICRO_DIGITS - digits);
        return number(zoned ? TIMESTAMPTZ : TIMESTAMP, sentAs, source -> Math.multiplyExact(source.int64(), factor));
    }

    /** ClickHouse lets a decimal outgrow its precision. Iceberg does not. */
    private Conversion decimal(int precision, int scale) {
        if (precision > DataType.Decimal.MAX_PRECISION) {
            return string();
        }
        var type = new DataType.Decimal(precision, scale);
        var sentAs = "Decimal(%d, %d)".formatted(precision, scale);
        var overflow = "has a value with more than its %d digits. CAST it to a wider Decimal".formatted(precision);
        if (type.isWide()) {
            var limit = BigInteger.TEN.pow(precision);
            var value = ByteBuffer.allocate(DataType.Decimal.WIDE_BYTES);
            return new Conversion(type, sentAs, (source, target) -> {
                long low = source.int64();
                long high = source.int64();
                var bytes = value.putLong(0, high).putLong(Long.BYTES, low).array();
                if (high != low >> 63 && new BigInteger(bytes).abs().compareTo(limit) >= 0) {
                    throw refusal(overflow);
                }
                ((BytesVector) target).append(bytes);
            });
        }
        long limit = Math.powExact(10L, precision);
        return number(type, sentAs, source -> {
            long value = precision <= 9 ? source.int32() : source.int64();
            if (value <= -limit || value >= limit) {
                throw refusal(overflow);
            }
            return value;
        });
    }

    private static Conversion fixed(String sentAs, int length) {
        return bytes(sentAs, _ -> length);
    }

    private static Conversion bytes(String sentAs, ToLongFunction<RowBinary> lengths) {
        return new Conversion(BINARY, sentAs, (source, target) -> {
            int length = (int) lengths.applyAsLong(source);
            int start = source.take(length);
            ((BytesVector) target).append(source.bytes(), start, length);
        });
    }

    private Conversion string() {
        return new Conversion(STRING, "String", (source, target) -> {
            int length = source.length();
            int start = source.take(length);
            checkText(source.bytes(), start, length);
            ((BytesVector) target).append(source.bytes(), start, length);
        });
    }

    private void checkText(byte[] bytes, int start, int length) {
        int bits = 0;
        for (int index = start; index < start + length; index++) {
            bits |= bytes[index];
        }
        try {
            if (bits < 0) {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, start, length));
            }
        } catch (CharacterCodingException e) {
            throw refusal(
                    "holds bytes that are not UTF-8. Wrap it in hex(), or give it the name of a binary column of an input");
        }
    }

    private TarnException refusal(String problem) {
        return new TarnException(ErrorCode.UNSUPPORTED_TYPE, "column '%s' %s.".formatted(column.name(), problem));
    }
}
