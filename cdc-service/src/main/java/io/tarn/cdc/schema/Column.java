package io.tarn.cdc.schema;

import io.tarn.cdc.type.MysqlType;
import io.tarn.common.batch.BatchBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * @param inputs for a generated column, the columns that its expression reads; it may list other names too
 * @param fallback what an INSERT stores when it leaves the column out
 */
public record Column(
        String name,
        MysqlType type,
        boolean nullable,
        Generation generation,
        List<String> inputs,
        Fallback fallback,
        boolean autoIncrement) {
    public enum Generation {
        NONE,
        VIRTUAL,
        STORED
    }

    /**
     * @param constant false for an expression, or a literal that could not be read exactly
     * @param literal null if the default is NULL or absent
     */
    public record Fallback(boolean constant, @Nullable String literal) {
        public static final Fallback NULL = new Fallback(true, null);
        public static final Fallback UNCERTAIN = new Fallback(false, null);

        public static Fallback of(String literal) {
            return new Fallback(true, literal);
        }
    }

    /** Appends what an INSERT stores when it leaves the column out. If that is not certain, appends nothing. */
    public boolean appendDefault(BatchBuilder out, int column) {
        if (defaultsToNull()) {
            out.column(column).appendNull();
            return true;
        }
        var literal = fallback.literal();
        return literal != null && !isComputed() && type.appendLiteral(literal, out, column);
    }

    public boolean defaultsToNull() {
        return nullable && !isComputed() && fallback.equals(Fallback.NULL);
    }

    private boolean isComputed() {
        return autoIncrement || generation != Generation.NONE;
    }

    /** MySQL ignores case in the names of columns and indexes. */
    public boolean isNamed(String other) {
        return name.equalsIgnoreCase(other);
    }

    public Column withName(String name) {
        return new Column(name, type, nullable, generation, inputs, fallback, autoIncrement);
    }

    public Column withType(MysqlType type) {
        return new Column(name, type, nullable, generation, inputs, fallback, autoIncrement);
    }

    public Column withFallback(Fallback fallback) {
        return new Column(name, type, nullable, generation, inputs, fallback, autoIncrement);
    }

    public Column withInputs(List<String> inputs) {
        return new Column(name, type, nullable, generation, inputs, fallback, autoIncrement);
    }

    public boolean reads(String column) {
        return inputs.stream().anyMatch(column::equalsIgnoreCase);
    }

    public Column required() {
        return new Column(name, type, false, generation, inputs, fallback, autoIncrement);
    }
}
