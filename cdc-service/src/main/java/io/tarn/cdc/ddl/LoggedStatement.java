package io.tarn.cdc.ddl;

/**
 * A query event, with the session's settings that bear on its meaning.
 *
 * @param explicitTimestampDefaults false if a TIMESTAMP is NOT NULL and has a default unless it says otherwise
 * @param usesTemporaryTables whether a name in it may be that of a temporary table, which hides the real one
 */
public record LoggedStatement(
        String text,
        String defaultDatabase,
        long sqlMode,
        boolean explicitTimestampDefaults,
        boolean usesTemporaryTables) {
    public LoggedStatement(String text, String defaultDatabase, long sqlMode) {
        this(text, defaultDatabase, sqlMode, true, false);
    }
}
