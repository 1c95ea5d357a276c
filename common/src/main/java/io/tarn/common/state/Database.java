package io.tarn.common.state;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgBuilder;
import io.vertx.pgclient.PgException;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.SqlClient;
import io.vertx.sqlclient.Tuple;
import java.net.URI;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;

/** Tarn's PostgreSQL. Every call waits, so none is for the event loop. */
public final class Database implements Sql {
    private static final int CONNECTIONS = 8;
    private static final int MOST_WAITING = 10_000;
    /** The classes of SQLSTATE for lost connections, exhausted resources and shutdowns. */
    private static final Pattern SERVER_FAULT = Pattern.compile("08|53|57");

    private final Pool pool;

    /** The pool closes with Vert.x. */
    public Database(Vertx vertx, URI url) {
        this(vertx, url, Map.of());
    }

    /** @param settings PostgreSQL's, for each connection */
    public Database(Vertx vertx, URI url, Map<String, String> settings) {
        var options = PostgresUrl.parse(url).connectOptions();
        settings.forEach(options::addProperty);
        pool = PgBuilder.pool()
                .with(new PoolOptions().setMaxSize(CONNECTIONS).setMaxWaitQueueSize(MOST_WAITING))
                .connectingTo(options)
                .using(vertx)
                .build();
    }

    /** Applies the files in {@code db/migration} that are new. */
    public static void migrate(URI url) {
        var postgres = PostgresUrl.parse(url);
        try {
            postgres.flyway().load().migrate();
        } catch (FlywayException e) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE,
                    "PostgreSQL at %s:%d cannot be set up. Check its URL, and that the user may create a schema. %s"
                            .formatted(postgres.host(), postgres.port(), e.getMessage()),
                    e);
        }
    }

    @Override
    public RowSet<Row> execute(String statement, @Nullable Object... parameters) {
        return on(pool).execute(statement, parameters);
    }

    /** Commits if the work returns, and rolls back if it throws. The work must use only the {@code Sql} it is given. */
    public <T> T transaction(Function<Sql, T> work) {
        return within("BEGIN", work);
    }

    /** All the work's queries see the database as of one moment. */
    public <T> T consistentRead(Function<Sql, T> work) {
        return within("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", work);
    }

    private <T> T within(String begin, Function<Sql, T> work) {
        var borrowed = pool.getConnection();
        try {
            var connection = await(borrowed);
            await(connection.query(begin).execute());
            var result = work.apply(on(connection));
            await(connection.query("COMMIT").execute());
            connection.close();
            return result;
        } catch (Throwable failure) {
            // Through the future, since an interrupt can end the wait before the connection comes.
            borrowed.onSuccess(
                    connection -> connection.query("ROLLBACK").execute().onComplete(_ -> connection.close()));
            throw failure;
        }
    }

    private static Sql on(SqlClient client) {
        return (statement, parameters) -> await(client.preparedQuery(statement).execute(Tuple.wrap(parameters)));
    }

    /** PostgreSQL's own refusals pass as they are, so that callers can read their codes. */
    private static <T> T await(Future<T> reply) {
        return reply.recover(failure -> Future.failedFuture(
                        failure instanceof PgException refusal
                                        && !SERVER_FAULT
                                                .matcher(refusal.getSqlState())
                                                .lookingAt()
                                ? failure
                                : new TarnException(
                                        ErrorCode.UNAVAILABLE,
                                        "PostgreSQL did not answer (%s). Check that it is running."
                                                .formatted(failure.getMessage()),
                                        failure)))
                .await();
    }
}
