package io.tarn.cdc.source;

import io.tarn.cdc.type.CharacterSets;
import io.tarn.cdc.type.Dialect;
import io.tarn.cdc.type.Queries;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.ConnectionSpec.Tls;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetClientOptions;
import io.vertx.mysqlclient.MySQLBuilder;
import io.vertx.mysqlclient.MySQLConnectOptions;
import io.vertx.mysqlclient.SslMode;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A MySQL server that Tarn has logged in to. Its calls wait, and any thread may make them. */
public final class Source implements Queries, AutoCloseable {
    static final Duration LOGIN_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration QUERY_TIMEOUT = Duration.ofMinutes(2);
    private static final int CONNECTIONS = 4;

    private final ConnectionSpec.Mysql spec;
    private final @Nullable Encryption encryption;
    private final Pool pool;
    private final Set<String> identities = ConcurrentHashMap.newKeySet();
    private final Server server;
    private final CharacterSets characterSets = new CharacterSets(this);

    private Source(Vertx vertx, ConnectionSpec.Mysql spec, boolean encrypted) {
        this.spec = spec;
        encryption = encrypted ? new Encryption(spec) : null;
        var options = new MySQLConnectOptions()
                .setHost(spec.host())
                .setPort(spec.port())
                .setUser(spec.user())
                .setPassword(password(spec))
                .setDatabase("")
                .setCharset("utf8mb4");
        if (encryption != null) {
            options.setSslMode(SslMode.REQUIRED).setSslOptions(encryption.options());
        }
        pool = MySQLBuilder.pool()
                .with(new PoolOptions().setMaxSize(CONNECTIONS).setIdleTimeout(30))
                .with(new NetClientOptions()
                        .setConnectTimeout((int) LOGIN_TIMEOUT.toMillis())
                        .setTcpKeepAlive(true))
                .connectingTo(options)
                .withConnectHandler(connection -> connection
                        .query(
                                "SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', sql_select_limit = 18446744073709551615, autocommit = 1")
                        .execute()
                        .compose(_ -> connection.query(Server.QUERY).execute())
                        .onSuccess(
                                variables -> identities.add(Server.of(variables).identity()))
                        .onComplete(_ -> connection.close()))
                .using(vertx)
                .build();
        try {
            server = Server.of(await(pool.query(Server.QUERY).execute(), LOGIN_TIMEOUT));
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
    }

    public static Source connect(Vertx vertx, ConnectionSpec.Mysql spec) {
        if (spec.tls() != Tls.PREFERRED) {
            return new Source(vertx, spec, spec.tls() != Tls.DISABLED);
        }
        // Traffic that never leaves the machine gains nothing from encryption, unless the server insists.
        boolean local = isLoopback(spec);
        try {
            return new Source(vertx, spec, !local);
        } catch (TarnException first) {
            if (local ? first.code() != ErrorCode.SOURCE_ACCESS_DENIED : SourceFailure.errorNumber(first) != 0) {
                throw first;
            }
            try {
                return new Source(vertx, spec, local);
            } catch (TarnException second) {
                throw SourceFailure.errorNumber(second) == 0 ? first : second;
            }
        }
    }

    public ConnectionSpec.Mysql spec() {
        return spec;
    }

    @Override
    public Dialect dialect() {
        return server.dialect();
    }

    public Server server() {
        return server;
    }

    public CharacterSets characterSets() {
        return characterSets;
    }

    public Wire openWire() {
        var wire = new Wire(spec, encryption);
        try {
            wire.select("SELECT CONCAT(@@%s)".formatted(server.identityVariable()), () -> {}, row -> {
                row.skip(1);
                identities.add(row.text((int) row.lengthEncoded()));
            });
            checkOneServer();
            return wire;
        } catch (RuntimeException e) {
            wire.close();
            throw e;
        }
    }

    @Override
    public List<List<@Nullable String>> rows(String sql, Object... parameters) {
        var answer = parameters.length == 0
                ? pool.query(sql).execute()
                : pool.preparedQuery(sql).execute(Tuple.wrap(parameters));
        var rows = new ArrayList<List<@Nullable String>>();
        for (Row row : await(answer, QUERY_TIMEOUT)) {
            var values = new ArrayList<@Nullable String>(row.size());
            for (int column = 0; column < row.size(); column++) {
                values.add(text(row.getValue(column)));
            }
            rows.add(values);
        }
        return rows;
    }

    /** The first row by column name, without its nulls. Empty if there is none. */
    public Map<String, String> firstRow(String sql) {
        var values = new HashMap<String, String>();
        await(pool.query(sql).execute(), LOGIN_TIMEOUT.multipliedBy(3)).stream()
                .findFirst()
                .ifPresent(row -> {
                    for (int column = 0; column < row.size(); column++) {
                        var text = text(row.getValue(column));
                        if (text != null) {
                            values.put(row.getColumnName(column), text);
                        }
                    }
                });
        return values;
    }

    /** Empty unless the server is a replica. MariaDB tells only a user who has SLAVE MONITOR. */
    public Map<String, String> replicaStatus() {
        try {
            return firstRow(
                    server.variable("version").matches("(5\\.|8\\.0\\.(1?\\d|2[01])\\b).*")
                            ? "SHOW SLAVE STATUS"
                            : "SHOW REPLICA STATUS");
        } catch (TarnException e) {
            if (server.isMariadb() && e.code() == ErrorCode.SOURCE_ACCESS_DENIED) {
                return Map.of();
            }
            throw e;
        }
    }

    @Override
    public void close() {
        pool.close();
    }

    static String password(ConnectionSpec.Mysql spec) {
        return spec.password() == null ? "" : spec.password().clearText();
    }

    private RowSet<Row> await(Future<RowSet<Row>> answer, Duration timeout) {
        try {
            var rows = answer.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
            checkOneServer();
            return rows;
        } catch (TimeoutException _) {
            throw SourceFailure.explain(
                    spec, new SocketTimeoutException("no answer in %d s".formatted(timeout.toSeconds())));
        } catch (Exception e) { // Vert.x throws checked exceptions here without declaring them.
            throw SourceFailure.explain(spec, e);
        }
    }

    /** Places in the binlogs of two servers cannot be compared. */
    private void checkOneServer() {
        if (identities.size() > 1) {
            throw new TarnException(
                    ErrorCode.SOURCE_ERROR,
                    "%s:%d now leads to another server than before. After a failover this passes; otherwise give the address of one server."
                            .formatted(spec.host(), spec.port()));
        }
    }

    private static @Nullable String text(@Nullable Object value) {
        return value == null ? null : value.toString();
    }

    private static boolean isLoopback(ConnectionSpec.Mysql spec) {
        try {
            return Arrays.stream(InetAddress.getAllByName(spec.host())).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            throw SourceFailure.explain(spec, e);
        }
    }
}
