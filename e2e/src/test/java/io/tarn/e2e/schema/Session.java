package io.tarn.e2e.schema;

import static java.util.stream.Collectors.joining;

import io.tarn.cdc.type.Dialect;
import io.tarn.cdc.type.Queries;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.SourceDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One connection to the source, which keeps its settings from statement to statement. */
final class Session implements Queries, AutoCloseable {
    static final String STRICT = "SET sql_mode = 'STRICT_TRANS_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE'";

    private final Connection connection;

    Session(SourceDatabase source) throws SQLException {
        connection = source.connect();
    }

    /** Whether the server accepted it. */
    boolean attempt(String sql) {
        try {
            run(sql);
            return true;
        } catch (SQLException _) {
            return false;
        }
    }

    void run(String... statements) throws SQLException {
        try (var statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (var sql : statements) {
                statement.execute(sql);
            }
        }
    }

    @Override
    public List<List<String>> rows(String sql, Object... parameters) {
        try (var statement = connection.prepareStatement(sql)) {
            for (int index = 0; index < parameters.length; index++) {
                statement.setObject(index + 1, parameters[index]);
            }
            var rows = new ArrayList<List<String>>();
            statement.execute();
            for (var result = statement.getResultSet(); result.next(); ) {
                var row = new ArrayList<String>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public Dialect dialect() {
        return new Dialect(Mysql.isMariadb(), false);
    }

    /** Every row in the form of {@link ExactComparison}, by column name. */
    List<Map<String, String>> contents(SourceTable table) {
        attempt("SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'");
        var columns = table.columns();
        var sql = columns.stream()
                .map(ExactComparison::select)
                .collect(joining(", ", "SELECT ", " FROM " + table.name()));
        var contents = new ArrayList<Map<String, String>>();
        for (var row : rows(sql)) {
            var values = new HashMap<String, String>();
            for (int index = 0; index < columns.size(); index++) {
                if (row.get(index) != null) {
                    values.put(
                            columns.get(index).name(), ExactComparison.fromMysql(row.get(index), columns.get(index)));
                }
            }
            contents.add(values);
        }
        return contents;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
