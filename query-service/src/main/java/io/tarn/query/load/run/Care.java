package io.tarn.query.load.run;

/** How closely an attempt looks at its records. All give the same rows, or fail and leave them to the next. */
enum Care {
    /** ClickHouse fetches large objects itself, and parses numbers as floats. It fails at integers above 2^53 and odd files. */
    HASTY,

    /** Every value is parsed as text first. It fails at a bad record, and does not tell which. */
    QUICK,

    /** It finds each bad record. */
    CAREFUL
}
