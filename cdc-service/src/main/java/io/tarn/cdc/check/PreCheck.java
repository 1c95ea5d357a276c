package io.tarn.cdc.check;

import io.tarn.cdc.binlog.BinlogListener;
import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.source.Source;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.SourceEndpoints.Finding;
import io.tarn.common.job.SourceEndpoints.Outcome;
import io.tarn.common.job.SourceEndpoints.Report;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.WriterEndpoints;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that a source can be copied, and says how to mend what stands in the way. */
public final class PreCheck {
    private static final Duration SAFE_RETENTION = Duration.ofDays(1);
    private static final int MOST_NAMES = 20;

    private final Source source;
    private final List<Finding> findings = new ArrayList<>();
    private @Nullable TarnException firstFailure;

    private PreCheck(Source source) {
        this.source = source;
    }

    public static Report report(Vertx vertx, ConnectionSpec.Mysql spec, Bus bus) {
        try (var source = Source.connect(vertx, spec)) {
            var check = new PreCheck(source);
            check.pass(
                    "login",
                    "The server's version is %s.".formatted(source.server().variable("version")));
            check.binlog();
            check.retention();
            check.tables();
            check.destination(bus);
            return new Report(check.firstFailure == null, check.findings);
        } catch (TarnException refused) {
            return new Report(
                    false,
                    List.of(new Finding(
                            "login",
                            Outcome.FAILURE,
                            refused.detail(),
                            "Mend the connection's host, port, user, password or tls.")));
        }
    }

    /** Throws the first failure that would stop the job, and returns the warnings. */
    public static List<String> require(Source source, JobSpec spec, Bus bus) {
        var check = new PreCheck(source);
        if (spec.mode() != JobSpec.Mode.FULL_REFRESH) {
            check.binlog();
            check.retention();
            check.filters(spec.allDatabases());
        }
        if (spec.destination().equals(ConnectionSpec.LAKE)) {
            check.destination(bus);
        }
        if (check.firstFailure != null) {
            throw check.firstFailure;
        }
        return check.findings.stream()
                .filter(finding -> finding.outcome() == Outcome.WARNING)
                .map(finding -> finding.detail() + " " + finding.remedy())
                .toList();
    }

    private void binlog() {
        if (!setting(
                "log_bin",
                "ON",
                ErrorCode.BINLOG_DISABLED,
                "Restart MySQL with --log-bin, or use the mode full_refresh.")) {
            return;
        }
        var set = source.server().isMariadb() ? "SET GLOBAL" : "SET PERSIST";
        setting("binlog_format", "ROW", ErrorCode.BINLOG_SETTINGS, set + " binlog_format = 'ROW';");
        setting("binlog_row_image", "FULL", ErrorCode.BINLOG_SETTINGS, set + " binlog_row_image = 'FULL';");
        if (grant("REPLICATION CLIENT", () -> Position.head(source))) {
            grant("REPLICATION SLAVE", () -> {
                try (var reader = new BinlogReader(source, Position.head(source).withoutGtids())) {
                    reader.readTransaction(BinlogListener.DEAF);
                }
            });
            if (isReplica()) {
                var variable = source.server().variable("log_replica_updates").isEmpty()
                        ? "log_slave_updates"
                        : "log_replica_updates";
                setting(
                        variable,
                        "ON",
                        ErrorCode.BINLOG_SETTINGS,
                        "Restart this replica with --%s.".formatted(variable.replace('_', '-')));
            }
        }
    }

    /** MariaDB shows its replica status only to some users, but this variable to all. */
    private boolean isReplica() {
        return !source.replicaStatus().isEmpty()
                || "ON"
                        .equals(source.firstRow("SHOW GLOBAL STATUS LIKE 'Slave_running'")
                                .get("Value"));
    }

    private void retention() {
        long seconds = source.server().binlogRetentionSeconds();
        if (seconds == 0 || seconds >= SAFE_RETENTION.toSeconds()) {
            pass(
                    "binlog retention",
                    seconds == 0
                            ? "The binlog does not expire."
                            : "The binlog is kept for %d hours."
                                    .formatted(Duration.ofSeconds(seconds).toHours()));
        } else {
            findings.add(new Finding(
                    "binlog retention",
                    Outcome.WARNING,
                    "The binlog is kept for only %d seconds. A longer pause or snapshot means loading every table again."
                            .formatted(seconds),
                    "SET PERSIST binlog_expire_logs_seconds = 604800;"));
        }
    }

    /** Changes that the server does not log would go missing without a sign. */
    private void filters(List<String> databases) {
        if (firstFailure != null) {
            return;
        }
        var status = source.firstRow(source.server().binlogStatusStatement());
        var only = status.getOrDefault("Binlog_Do_DB", "");
        var ignored = List.of(status.getOrDefault("Binlog_Ignore_DB", "").split(","));
        for (var database : databases) {
            if (ignored.contains(database)
                    || !(only.isEmpty() || List.of(only.split(",")).contains(database))) {
                fail(
                        "binlog filters",
                        ErrorCode.BINLOG_SETTINGS,
                        "The source leaves database '%s' out of its binlog.".formatted(database),
                        "Restart MySQL without --binlog-do-db and --binlog-ignore-db.");
            }
        }
    }

    private void tables() {
        var databases = Discovery.databases(source);
        if (databases.isEmpty()) {
            fail(
                    "SELECT",
                    ErrorCode.SOURCE_ACCESS_DENIED,
                    "The user sees no database.",
                    "GRANT SELECT ON your_database.* TO %s;".formatted(account(source)));
            return;
        }
        pass("SELECT", "The user sees %d databases.".formatted(databases.size()));
        var keyless = source.rows("""
                SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables
                WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('mysql', 'performance_schema', 'sys') AND (table_schema, table_name) NOT IN (
                  SELECT table_schema, table_name FROM information_schema.statistics WHERE non_unique = 0
                  GROUP BY table_schema, table_name, index_name HAVING MAX(nullable) = '')
                ORDER BY 1 LIMIT %d""".formatted(MOST_NAMES)).stream()
                .map(List::getFirst)
                .toList();
        if (keyless.isEmpty()) {
            pass("keys", "Every table has a key.");
        } else {
            findings.add(new Finding(
                    "keys",
                    Outcome.WARNING,
                    "Tables without a key are copied exactly, but in one transaction that cannot be resumed: %s."
                            .formatted(keyless),
                    "ALTER TABLE your_table ADD COLUMN id BIGINT AUTO_INCREMENT PRIMARY KEY INVISIBLE;"));
        }
    }

    private void destination(Bus bus) {
        try {
            bus.call(WriterEndpoints.CHECK_WAREHOUSE, Nothing.NOTHING);
            pass("destination", "The warehouse can be written.");
        } catch (TarnException refused) {
            fail(
                    "destination",
                    refused.code(),
                    refused.detail(),
                    "Check TARN_WAREHOUSE, and Tarn's right to write there.");
        }
    }

    private boolean setting(String variable, String wanted, ErrorCode code, String remedy) {
        var value = source.server().variable(variable);
        if (value.equals(wanted)) {
            pass(variable, "It is %s.".formatted(value));
        } else {
            fail(variable, code, "The source has %s=%s.".formatted(variable, value), remedy);
        }
        return value.equals(wanted);
    }

    /** Tries it, since a grant may come through a role. */
    private boolean grant(String privilege, Runnable use) {
        try {
            use.run();
            pass(privilege, "The user has it.");
            return true;
        } catch (TarnException refused) {
            if (refused.code() != ErrorCode.SOURCE_ACCESS_DENIED) {
                throw refused;
            }
            fail(
                    privilege,
                    refused.code(),
                    "The source's user lacks %s.".formatted(privilege),
                    "GRANT %s ON *.* TO %s;".formatted(privilege, account(source)));
            return false;
        }
    }

    static String account(Source source) {
        var user = source.firstRow("SELECT CURRENT_USER() AS name")
                .getOrDefault("name", "@")
                .replace("'", "''");
        int at = user.lastIndexOf('@');
        return "'%s'@'%s'".formatted(user.substring(0, at), user.substring(at + 1));
    }

    private void pass(String check, String detail) {
        findings.add(new Finding(check, Outcome.OK, detail, null));
    }

    private void fail(String check, ErrorCode code, String detail, String remedy) {
        findings.add(new Finding(check, Outcome.FAILURE, detail, remedy));
        if (firstFailure == null) {
            firstFailure = new TarnException(code, detail + " " + remedy);
        }
    }
}
