package io.tarn.query.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.job.SourceEndpoints.Finding;
import io.tarn.common.job.SourceEndpoints.Outcome;
import io.tarn.common.job.SourceEndpoints.Report;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.ClickHouseEndpoints;
import io.tarn.common.query.ClickHouseEndpoints.Table;
import io.tarn.common.stream.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Answers the API's questions about the server behind a connection. */
public final class Browser {
    /** A server that takes the connection and then says nothing must not hold a request for long. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final List<String> GRANTS = List.of("SELECT", "INSERT", "CREATE TABLE", "CREATE VIEW", "DROP TABLE");
    private static final int MOST_SAMPLE_BYTES = 16 << 20;

    private final Connections connections;

    public Browser(Connections connections) {
        this.connections = connections;
    }

    public void serve(Bus bus) {
        bus.serveBlocking(ClickHouseEndpoints.LOG_IN, this::logIn);
        bus.serveBlocking(ClickHouseEndpoints.TEST, name -> test(named(name)));
        bus.serveBlocking(ClickHouseEndpoints.DATABASES, name -> databases(named(name)));
        bus.serveBlocking(ClickHouseEndpoints.CREATE_DATABASE, wanted -> {
            named(wanted.connection()).execute(NewTable.database(wanted.database(), wanted.onCluster()));
            return Nothing.NOTHING;
        });
        bus.serveBlocking(ClickHouseEndpoints.TABLES, asked -> tables(named(asked.connection()), asked.database()));
        bus.serveBlocking(ClickHouseEndpoints.DESCRIBE, asked -> describe(named(asked.connection()), asked.table()));
        bus.serveBlocking(ClickHouseEndpoints.SAMPLE, this::sample);
    }

    private ClickHouse named(String connection) {
        return connections.named(connection).waitingAtMost(PATIENCE);
    }

    private Nothing logIn(String sealed) {
        var clickHouse = connections.sealed(sealed).waitingAtMost(PATIENCE);
        try {
            version(clickHouse);
            return Nothing.NOTHING;
        } catch (TarnException refused) {
            throw new TarnException(
                    refused.getCause() instanceof IOException
                            ? ErrorCode.SOURCE_UNREACHABLE
                            : refused.code() == ErrorCode.UNKNOWN_TABLE
                                    ? ErrorCode.UNKNOWN_DATABASE
                                    : ErrorCode.SOURCE_ACCESS_DENIED,
                    "cannot log in with this url, user and password: " + refused.detail());
        }
    }

    private static String version(ClickHouse clickHouse) {
        try (var reply = clickHouse.open("SELECT version()", Map.of())) {
            if (reply.format() == null) {
                throw TarnException.invalid("the server at the URL is not ClickHouse.");
            }
            return new String(reply.readNBytes(100), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Report test(ClickHouse clickHouse) {
        var findings = new ArrayList<Finding>();
        try {
            findings.add(new Finding(
                    "login", Outcome.OK, "The server's version is %s.".formatted(version(clickHouse)), null));
        } catch (TarnException refused) {
            var remedy = "Mend the connection's url, user or password.";
            return new Report(false, List.of(new Finding("login", Outcome.FAILURE, refused.detail(), remedy)));
        }
        var scope = clickHouse.database().map(Quote::name).orElse("*") + ".*";
        for (var grant : GRANTS) {
            var wanted = "GRANT %s ON %s".formatted(grant, scope);
            findings.add(
                    clickHouse.mayHave(wanted)
                            ? new Finding(grant, Outcome.OK, "The user has it on %s.".formatted(scope), null)
                            : new Finding(
                                    grant,
                                    Outcome.WARNING,
                                    "The user lacks it on %s, and needs it wherever Tarn writes.".formatted(scope),
                                    wanted + " TO your_user;"));
        }
        return new Report(true, findings);
    }

    private static List<String> databases(ClickHouse clickHouse) {
        return clickHouse.rows("""
                SELECT name FROM system.databases
                WHERE lower(name) NOT IN ('system', 'information_schema') AND NOT startsWith(name, '_tarn_') ORDER BY name""").stream().map(row -> row.get(0).asText()).toList();
    }

    private static List<Table> tables(ClickHouse clickHouse, String database) {
        if (clickHouse
                .rows("SELECT 1 FROM system.databases WHERE name = " + Quote.text(database))
                .isEmpty()) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "ClickHouse has no database '%s'. Choose from %s.".formatted(database, databases(clickHouse)));
        }
        return tables(clickHouse, database, "NOT startsWith(table, '_tarn_')");
    }

    private static Table describe(ClickHouse clickHouse, TableName table) {
        return tables(clickHouse, table.namespace(), "table = " + Quote.text(table.table())).stream()
                .findFirst()
                .orElseThrow(() -> new TarnException(
                        ErrorCode.UNKNOWN_TABLE,
                        "ClickHouse has no table %s. The database's 'tables' lists them.".formatted(table)));
    }

    private static List<Table> tables(ClickHouse clickHouse, String database, String condition) {
        var where = " WHERE database = %s AND %s".formatted(Quote.text(database), condition);
        var columns =
                clickHouse.rows("SELECT table, name, type FROM system.columns" + where + " ORDER BY position").stream()
                        .collect(Collectors.groupingBy(
                                row -> row.get(0).asText(),
                                Collectors.mapping(
                                        row -> new ClickHouseEndpoints.Column(
                                                row.get(1).asText(), row.get(2).asText()),
                                        Collectors.toList())));
        return clickHouse
                .rows(
                        "SELECT name, engine, sorting_key, partition_key, total_rows, total_bytes, comment FROM system.tables"
                                + where + " ORDER BY name")
                .stream()
                .map(row -> new Table(
                        row.get(0).asText(),
                        row.get(1).asText(),
                        row.get(2).asText(),
                        row.get(3).asText(),
                        row.get(4).isNull() ? null : row.get(4).asLong(),
                        row.get(5).isNull() ? null : row.get(5).asLong(),
                        row.get(6).asText(),
                        columns.getOrDefault(row.get(0).asText(), List.of())))
                .toList();
    }

    private String sample(ClickHouseEndpoints.Sample asked) {
        var clickHouse = named(asked.connection());
        var columns = describe(clickHouse, asked.table()).columns();
        var names = Quote.names(
                columns.stream().map(ClickHouseEndpoints.Column::name).toList());
        var options = new HashMap<>(Output.RESULTS);
        options.putAll(Output.VALID_TEXT);
        options.putAll(Map.of("readonly", "2", "default_format", "JSONCompactEachRow"));
        try (var reply = clickHouse.open(
                "SELECT %s FROM %s LIMIT %d".formatted(names, Quote.name(asked.table()), asked.limit()), options)) {
            var rows = reply.readNBytes(MOST_SAMPLE_BYTES);
            if (reply.read() >= 0) {
                throw new TarnException(ErrorCode.TOO_LARGE, "the sample exceeds 16 MiB. Lower 'limit'.");
            }
            return "{\"columns\":%s,\"rows\":[%s]}"
                    .formatted(
                            Json.write(columns), new String(rows, UTF_8).strip().replace('\n', ','));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
