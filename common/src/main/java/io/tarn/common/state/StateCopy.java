package io.tarn.common.state;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.bus.Nothing;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** Copies all of Tarn's tables, whichever there are, from PostgreSQL to a folder and back. Each copy is one transaction. */
public final class StateCopy implements AutoCloseable {
    private static final String CONTENTS = "contents.json";
    private static final String HISTORY = "flyway_schema_history";

    /** These describe running processes and their visitors. */
    private static final Set<String> TRANSIENT =
            Set.of(HISTORY, "members", "placements", "locks", "sessions", "login_attempts", "rounds");

    private final PostgresUrl postgres;
    private final Connection connection;

    /** @param tables each after those that it refers to */
    private record Contents(String version, List<String> tables, Map<String, Long> sequences) {}

    private interface Step<T> {
        T run() throws SQLException, IOException;
    }

    public StateCopy(URI url) {
        postgres = PostgresUrl.parse(url);
        connection = checked(() -> {
            var opened = DriverManager.getConnection(
                    postgres.jdbc(), postgres.user(), postgres.password().clearText());
            opened.setSchema(PostgresUrl.SCHEMA);
            opened.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            opened.setAutoCommit(false);
            return opened;
        });
    }

    /** Tarn may be running. Until {@link #commit}, {@link #query} sees what was dumped. */
    public void dumpTo(Path folder) {
        requireTarn();
        var contents = new Contents(
                version(),
                tablesInOrder(),
                query(
                                "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema AND last_value IS NOT NULL")
                        .stream()
                        .collect(toMap(List::getFirst, row -> Long.valueOf(row.getLast()))));
        checked(() -> {
            Files.createDirectories(folder);
            for (var table : contents.tables()) {
                try (var out = new BufferedOutputStream(Files.newOutputStream(folder.resolve(table + ".tsv")))) {
                    copies().copyOut("COPY %s TO STDOUT".formatted(quoted(table)), out);
                }
            }
            return Files.writeString(folder.resolve(CONTENTS), Json.write(contents));
        });
    }

    /**
     * Fills a database that no Tarn has used, with the tables as the dump's version had them. The rows last only
     * after {@link #commit}. Tarn's next start brings them up to date.
     */
    public void restoreFrom(Path folder) {
        var contents = Json.read(checked(() -> Files.readString(folder.resolve(CONTENTS))), Contents.class);
        requireUnused();
        query("DROP SCHEMA IF EXISTS %s CASCADE".formatted(PostgresUrl.SCHEMA));
        commit();
        postgres.flyway().target(contents.version() + "?").load().migrate();
        if (!version().equals(contents.version())) {
            throw TarnException.invalid("the copy comes from a newer Tarn. Upgrade this one first.");
        }
        query("TRUNCATE %s CASCADE"
                .formatted(contents.tables().stream().map(StateCopy::quoted).collect(joining(", "))));
        for (var table : contents.tables()) {
            checked(() -> {
                try (var in = Files.newInputStream(folder.resolve(table + ".tsv"))) {
                    return copies().copyIn("COPY %s FROM STDIN".formatted(quoted(table)), in);
                }
            });
        }
        contents.sequences().forEach((name, value) -> query("SELECT setval(?::regclass, ?)", quoted(name), value));
    }

    /** Runs any statement in the copy's transaction. Parameters are written {@code ?}, and values come as text. */
    public List<List<String>> query(String sql, Object... parameters) {
        return checked(() -> {
            try (var statement = connection.prepareStatement(sql)) {
                for (int at = 0; at < parameters.length; at++) {
                    statement.setObject(at + 1, parameters[at]);
                }
                var rows = new ArrayList<List<String>>();
                var result = statement.execute() ? statement.getResultSet() : null;
                while (result != null && result.next()) {
                    var row = new ArrayList<String>();
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        row.add(result.getString(column));
                    }
                    rows.add(row);
                }
                return rows;
            }
        });
    }

    public void commit() {
        checked(() -> {
            connection.commit();
            return Nothing.NOTHING;
        });
    }

    @Override
    public void close() {
        checked(() -> {
            connection.close();
            return Nothing.NOTHING;
        });
    }

    public void requireTarn() {
        if (query("SELECT 1 FROM pg_tables WHERE schemaname = ? AND tablename = ?", PostgresUrl.SCHEMA, HISTORY)
                .isEmpty()) {
            throw TarnException.invalid("this PostgreSQL holds no Tarn. Check TARN_HOME or TARN_POSTGRES_URL.");
        }
    }

    private String version() {
        return query("SELECT max(version::integer) FROM " + HISTORY).getFirst().getFirst();
    }

    public void requireNoTarnConnected() {
        if (!query("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'tarn'")
                .isEmpty()) {
            throw new TarnException(ErrorCode.IN_USE, "a Tarn is connected to this PostgreSQL. Stop it first.");
        }
    }

    private void requireUnused() {
        requireNoTarnConnected();
        var filled = tablesInOrder().stream()
                .filter(table -> !query("SELECT 1 FROM %s LIMIT 1".formatted(quoted(table)))
                        .isEmpty())
                .toList();
        if (!filled.isEmpty()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "this PostgreSQL already holds a Tarn's %s. Use a new TARN_HOME, or an empty database."
                            .formatted(String.join(", ", filled)));
        }
    }

    private List<String> tablesInOrder() {
        return query("""
                        WITH RECURSIVE placed (id, path) AS (
                            SELECT oid, ARRAY[oid] FROM pg_class WHERE relkind = 'r' AND relnamespace = to_regnamespace(?)
                            UNION ALL
                            SELECT conrelid, path || conrelid FROM placed JOIN pg_constraint ON confrelid = id
                            WHERE conrelid <> ALL (path))
                        SELECT relname FROM placed JOIN pg_class ON oid = id
                        GROUP BY relname ORDER BY max(cardinality(path)), relname""", PostgresUrl.SCHEMA).stream()
                .map(List::getFirst)
                .filter(table -> !TRANSIENT.contains(table))
                .toList();
    }

    private CopyManager copies() throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    private static <T> T checked(Step<T> step) {
        try {
            return step.run();
        } catch (SQLException e) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE,
                    "PostgreSQL failed (%s). Check it, and try again.".formatted(e.getMessage()),
                    e);
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "a file of the copy failed (%s). Check the folder and its disk.".formatted(e),
                    e);
        }
    }
}
