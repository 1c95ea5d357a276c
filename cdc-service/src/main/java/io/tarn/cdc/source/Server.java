package io.tarn.cdc.source;

import static java.util.stream.Collectors.toMap;

import io.tarn.cdc.type.Dialect;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.util.Map;

/** The global variables of a MySQL server that Tarn cares about. */
public record Server(Map<String, String> variables) {
    static final String QUERY = """
            SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'server_uuid', 'server_id', 'gtid_mode', 'log_bin',
              'binlog_format', 'binlog_row_image', 'binlog_order_commits', 'binlog_expire_logs_seconds', 'log_replica_updates',
              'log_slave_updates', 'lower_case_table_names', 'innodb_native_foreign_keys')""";

    static Server of(RowSet<Row> answer) {
        return new Server(answer.stream().collect(toMap(row -> row.getString(0), row -> row.getString(1))));
    }

    String identityVariable() {
        return isMariadb() ? "server_id" : "server_uuid";
    }

    /** Empty if the server does not have the variable. */
    public String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    public boolean isMariadb() {
        return variable("version").contains("MariaDB");
    }

    /** Tells apart servers whose binlog files have the same names. */
    public String identity() {
        return variable(identityVariable());
    }

    public boolean hasGtids() {
        return isMariadb() || variable("gtid_mode").equals("ON");
    }

    Dialect dialect() {
        return new Dialect(isMariadb(), !variable("lower_case_table_names").equals("0"));
    }

    public boolean logsCascades() {
        return variable("innodb_native_foreign_keys").equals("OFF");
    }

    /** MySQL 8.2 renamed the statement, and 8.4 removed the old name. */
    public String binlogStatusStatement() {
        return isMariadb() || variable("version").matches("(5|8\\.[01])\\..*")
                ? "SHOW MASTER STATUS"
                : "SHOW BINARY LOG STATUS";
    }

    /** 0 if the binlog does not expire. */
    public long binlogRetentionSeconds() {
        return Long.parseLong("0" + variable("binlog_expire_logs_seconds"));
    }
}
