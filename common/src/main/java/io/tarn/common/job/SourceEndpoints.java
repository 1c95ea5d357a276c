package io.tarn.common.job;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.ConnectionSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What cdc-service can tell about a MySQL server. */
public final class SourceEndpoints {
    /** Logs in, and fails with the cause if it cannot. */
    public static final Endpoint<ConnectionSpec.Mysql, Nothing> LOG_IN = Endpoint.at("cdc.log-in");

    public static final Endpoint<ConnectionSpec.Mysql, Report> TEST = Endpoint.at("cdc.test-source");
    public static final Endpoint<ConnectionSpec.Mysql, List<String>> DATABASES = Endpoint.at("cdc.databases");
    public static final Endpoint<Discover, List<Table>> TABLES = Endpoint.at("cdc.tables");

    private SourceEndpoints() {}

    /** @param ok whether no finding is a failure */
    public record Report(boolean ok, List<Finding> findings) {}

    /** @param remedy the statement or setting that mends it */
    public record Finding(
            String check,
            Outcome outcome,
            String detail,
            @Nullable String remedy) {}

    public enum Outcome {
        OK,
        WARNING,
        FAILURE
    }

    public record Discover(ConnectionSpec.Mysql source, String database) {}

    /** Sizes are MySQL's estimates. */
    public record Table(String name, List<String> key, long rows, long bytes, List<Column> columns) {}

    public record Column(String name, String mysqlType, String lakeType) {}
}
