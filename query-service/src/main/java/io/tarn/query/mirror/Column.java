package io.tarn.query.mirror;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.batch.Field;
import io.tarn.query.clickhouse.ExactCast;
import io.tarn.query.clickhouse.Quote;
import org.jspecify.annotations.Nullable;

/**
 * One of the source's columns in a mirror.
 *
 * @param type of its values in a batch, as that prints
 * @param override the ClickHouse type that the job wants instead of the usual one
 */
record Column(
        String name,
        String type,
        boolean nullable,
        @Nullable String override) {
    Wire wire() {
        return Wire.of(type);
    }

    Field field() {
        return new Field(name, wire().type());
    }

    String quoted() {
        return Quote.name(name);
    }

    String plainType() {
        return requireNonNullElse(override, wire().name());
    }

    String storedType() {
        return nullable ? ExactCast.nullable(plainType()) : plainType();
    }

    String definition() {
        return quoted() + " " + storedType();
    }

    /** Its value as the source has it. */
    String original() {
        return override == null ? quoted() : readable();
    }

    /** Its value as {@link Wire#read} takes it. */
    String readable() {
        return "CAST(%s, %s)".formatted(quoted(), Quote.text(wire().nullableName()));
    }
}
