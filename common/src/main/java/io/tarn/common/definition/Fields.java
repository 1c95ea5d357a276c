package io.tarn.common.definition;

import io.tarn.common.problem.TarnException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks of single fields in a definition. */
public final class Fields {
    private Fields() {}

    public static void required(String field, @Nullable String value) {
        if (value == null || value.isBlank()) {
            throw TarnException.invalid("the field '%s' is missing. Give it a value.".formatted(field));
        }
    }

    public static int between(String field, int value, int least, int most) {
        if (value < least || value > most) {
            throw TarnException.invalid(
                    "the field '%s' is %d. Choose from %d to %d.".formatted(field, value, least, most));
        }
        return value;
    }

    public static <T> List<T> list(String field, @Nullable List<T> values) {
        if (values == null) {
            return List.of();
        }
        noEmptyEntry(field, values);
        return List.copyOf(values);
    }

    static <T> Map<String, T> map(String field, @Nullable Map<String, T> values) {
        if (values == null) {
            return Map.of();
        }
        noEmptyEntry(field, values.values());
        return Collections.unmodifiableMap(new LinkedHashMap<>(values));
    }

    private static void noEmptyEntry(String field, Collection<?> values) {
        if (values.stream().anyMatch(Objects::isNull)) {
            throw TarnException.invalid("the field '%s' has an empty entry. Fill it in or remove it.".formatted(field));
        }
    }
}
