package io.tarn.cdc.type;

import java.util.Locale;

/** What differs between servers in how they name and describe tables. */
public record Dialect(boolean mariadb, boolean lowerCaseNames) {
    public static final Dialect MYSQL = new Dialect(false, false);

    /** Equal for two names of a database or table that the server takes for the same. */
    public String fold(String name) {
        return lowerCaseNames ? name.toLowerCase(Locale.ROOT) : name;
    }
}
