package io.tarn.cdc.schema;

import java.util.List;

/**
 * The primary key, or a unique index on whole columns. Other indexes cannot identify a row, and are not tracked.
 *
 * @param guessedName whether the server chose the name, and may have put {@code _2} or a higher number after it
 */
public record UniqueIndex(String name, List<String> columns, boolean guessedName) {
    public static final String PRIMARY = "PRIMARY";

    public boolean isPrimary() {
        return name.equals(PRIMARY);
    }

    public boolean mayBeNamed(String other) {
        return name.equalsIgnoreCase(other) || (guessedName && name.equalsIgnoreCase(other.replaceFirst("_\\d+$", "")));
    }
}
