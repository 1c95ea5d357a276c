package io.tarn.cdc.ddl;

/** The bits of {@code sql_mode} that bear on DDL. MySQL and MariaDB number them alike. */
enum SqlMode {
    REAL_AS_FLOAT(0),
    ANSI_QUOTES(2),
    /** In MariaDB, this and the next give type names other meanings. */
    ORACLE(9),
    MAXDB(12),
    NO_BACKSLASH_ESCAPES(20),
    STRICT_TRANS_TABLES(21),
    STRICT_ALL_TABLES(22),
    PAD_CHAR_TO_FULL_LENGTH(31);

    private final int bit;

    SqlMode(int bit) {
        this.bit = bit;
    }

    boolean isOn(LoggedStatement statement) {
        return (statement.sqlMode() & (1L << bit)) != 0;
    }

    /** Whether the statement fails on a value that does not fit, where a lax one would change it without a trace. */
    static boolean isStrict(LoggedStatement statement, boolean transactional) {
        return STRICT_ALL_TABLES.isOn(statement) || (transactional && STRICT_TRANS_TABLES.isOn(statement));
    }
}
