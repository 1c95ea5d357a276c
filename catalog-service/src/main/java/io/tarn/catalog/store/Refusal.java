package io.tarn.catalog.store;

import io.vertx.pgclient.PgException;

/** The ways in which PostgreSQL's constraints turn a change down. */
enum Refusal {
    DUPLICATE("23505"),
    BROKEN_REFERENCE("23503");

    private final String sqlState;

    Refusal(String sqlState) {
        this.sqlState = sqlState;
    }

    boolean is(PgException failure) {
        return sqlState.equals(failure.getSqlState());
    }
}
