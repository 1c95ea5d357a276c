package io.tarn.common.definition;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types;

/** A partition spec as users write it: {@code /{order_date, month}/{status, identity}}. */
public record Partitioning(List<Part> parts) {
    public static final Partitioning NONE = new Partitioning(List.of());

    private static final Pattern PART = Pattern.compile("\\G\\s*/?\\s*\\{([^{}]+),([^{},]+)}\\s*");
    private static final Pattern SIZED = Pattern.compile("(bucket|truncate)\\s*[\\[(]\\s*([1-9]\\d{0,8})\\s*[\\])]");
    private static final List<String> TIME_TRANSFORMS = List.of("year", "month", "day", "hour");

    /** @param transform as Iceberg spells it, such as {@code month} or {@code bucket[16]} */
    public record Part(String column, String transform) {
        @Override
        public String toString() {
            return "/{%s, %s}".formatted(column, transform);
        }

        private boolean isByTime() {
            return TIME_TRANSFORMS.contains(transform);
        }
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Partitioning parse(String text) {
        var parts = new ArrayList<Part>();
        int end = 0;
        for (var found = PART.matcher(text); found.find(); end = found.end()) {
            var part = new Part(
                    found.group(1).strip(), transform(found.group(2).strip().toLowerCase(Locale.ROOT)));
            parts.forEach(earlier -> checkNotRedundant(earlier, part));
            parts.add(part);
        }
        if (!text.substring(end).matches("/?\\s*")) {
            throw invalid("cannot read the partition '%s'. Write it like /{order_date, month}/{status, identity}."
                    .formatted(text));
        }
        return new Partitioning(List.copyOf(parts));
    }

    /** Throws unless every part names one of the fields, with a transform that fits its type. */
    public void check(String table, List<Field> fields) {
        for (Part part : parts) {
            var type = fields.stream()
                    .filter(field -> field.name().equals(part.column))
                    .map(Field::type)
                    .findFirst()
                    .orElseThrow(() -> new TarnException(
                            ErrorCode.UNKNOWN_COLUMN,
                            "table '%s' has no column '%s' to partition by. Choose from %s."
                                    .formatted(
                                            table,
                                            part.column,
                                            fields.stream().map(Field::name).toList())));
            // ClickHouse cannot open a table that truncates a decimal of more than 18 digits.
            boolean unreadable = type instanceof DataType.Decimal decimal
                    && decimal.isWide()
                    && part.transform.startsWith("truncate");
            if (unreadable
                    || type.isNested()
                    || !Transforms.fromString(part.transform)
                            .canTransform(Types.fromPrimitiveString(type.toString()))) {
                throw invalid(
                        "'%s' does not apply to column '%s' of table '%s', which is %s. Choose another transform or column."
                                .formatted(part.transform, part.column, table, type));
            }
        }
    }

    @JsonValue
    @Override
    public String toString() {
        return parts.stream().map(Part::toString).collect(joining());
    }

    private static String transform(String text) {
        var sized = SIZED.matcher(text);
        if (sized.matches()) {
            return "%s[%s]".formatted(sized.group(1), sized.group(2));
        }
        if (TIME_TRANSFORMS.contains(text) || text.equals("identity") || text.equals("void")) {
            return text;
        }
        throw invalid(
                "'%s' is not a partition transform. Use identity, year, month, day, hour, bucket[N], truncate[N] or void."
                        .formatted(text));
    }

    private static void checkNotRedundant(Part earlier, Part later) {
        if (earlier.column.equalsIgnoreCase(later.column)
                && (earlier.transform.equals(later.transform) || (earlier.isByTime() && later.isByTime()))) {
            throw invalid("column '%s' is partitioned by both %s and %s. Keep only the finer one."
                    .formatted(later.column, earlier.transform, later.transform));
        }
    }

    private static TarnException invalid(String detail) {
        return new TarnException(ErrorCode.INVALID_PARTITION, detail);
    }
}
