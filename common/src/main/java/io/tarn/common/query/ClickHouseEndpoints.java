package io.tarn.common.query;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.stream.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What query-service can tell about a ClickHouse server. A plain string is a connection's name, unless it says otherwise. */
public final class ClickHouseEndpoints {
    /** Takes a sealed connection, and fails with the cause if it cannot log in. */
    public static final Endpoint<String, Nothing> LOG_IN = Endpoint.at("clickhouse.log-in");

    public static final Endpoint<String, SourceEndpoints.Report> TEST = Endpoint.at("clickhouse.test");
    public static final Endpoint<String, List<String>> DATABASES = Endpoint.at("clickhouse.databases");
    public static final Endpoint<NewDatabase, Nothing> CREATE_DATABASE = Endpoint.at("clickhouse.create-database");
    public static final Endpoint<InDatabase, List<Table>> TABLES = Endpoint.at("clickhouse.tables");
    public static final Endpoint<InTable, Table> DESCRIBE = Endpoint.at("clickhouse.describe");
    /** Answers with JSON text, shaped as the reply to SQL. */
    public static final Endpoint<Sample, String> SAMPLE = Endpoint.at("clickhouse.sample");

    private ClickHouseEndpoints() {}

    public record InDatabase(String connection, String database) {}

    public record NewDatabase(
            String connection, String database, @Nullable String onCluster) {}

    public record InTable(String connection, TableName table) {}

    public record Sample(String connection, TableName table, int limit) {}

    /** A view has no size. */
    public record Table(
            String name,
            String engine,
            String orderBy,
            String partitionBy,
            @Nullable Long rows,
            @Nullable Long bytes,
            String comment,
            List<Column> columns) {}

    public record Column(String name, String type) {}
}
