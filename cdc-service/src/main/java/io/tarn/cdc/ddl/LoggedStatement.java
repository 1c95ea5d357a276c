package io.tarn.cdc.ddl;

import java.util.function.Predicate;

/**
 * A query event, with the session's settings that bear on its meaning.
 *
 * @param explicitTimestampDefaults false if a TIMESTAMP is NOT NULL and has a default unless it says otherwise
 * @param usesTemporaryTables whether a name in it may be that of a temporary table, which hides the real one
 * @param usesDatabase as far as the server tells, also through triggers, views and functions
 */
public record LoggedStatement(
        String text,
        String defaultDatabase,
        long sqlMode,
        boolean explicitTimestampDefaults,
        boolean usesTemporaryTables,
        Predicate<String> usesDatabase) {
    public LoggedStatement(String text, String defaultDatabase, long sqlMode) {
        this(text, defaultDatabase, sqlMode, true, false, defaultDatabase::equals);
    }
}
