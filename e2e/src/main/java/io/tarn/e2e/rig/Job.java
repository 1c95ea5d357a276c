package io.tarn.e2e.rig;

import static java.util.Objects.requireNonNull;

import io.tarn.common.job.JobStatus;
import io.tarn.common.json.Json;
import io.tarn.common.lake.TableDescription;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A job and its connection, which share a name. Closing deletes both. */
public record Job(TarnProcess tarn, String name, SourceDatabase source) implements AutoCloseable {
    /** Creates the job or replaces its definition. */
    public void define(Map<String, ?> options) {
        Map<String, Object> definition = new HashMap<>(Map.of("source", name, "database", source.name()));
        definition.putAll(options);
        tarn.api().put("jobs", name, definition);
    }

    public JobStatus status() {
        return tarn.api().status(name);
    }

    public JobStatus sync() {
        return tarn.api().sync(name);
    }

    public JobStatus pause() {
        return tarn.api().pause(name);
    }

    public JobStatus resume() {
        return tarn.api().resume(name);
    }

    /** The name under which SQL finds this table, given the default namespace. */
    public String lakeTable(String table) {
        return name + "_" + source.name() + "." + table;
    }

    /** Where the API has this table, below {@code /api/v1}. */
    public String tablePath(String table) {
        return "/namespaces/" + lakeTable(table).replace(".", "/tables/");
    }

    public TableDescription describe(String table) {
        return Json.MAPPER.convertValue(tarn.api().call("GET", tablePath(table), null), TableDescription.class);
    }

    /** @param action {@code compact} or {@code purge} */
    public TableDescription.Health maintain(String table, String action) {
        return Json.MAPPER.convertValue(
                tarn.api().call("POST", tablePath(table) + "/" + action, null), TableDescription.Health.class);
    }

    /** Syncs, then compares the tables as ClickHouse reads them with MySQL's. None named means all. */
    public JobStatus assertLakeEqualsMysql(String... tables) {
        return assertEqualsMysqlIn("", tables);
    }

    /** @param catalog the name of the destination and a dot */
    public JobStatus assertEqualsMysqlIn(String catalog, String... tables) {
        JobStatus status = sync();
        for (String table : tables.length == 0 ? source.tables() : List.of(tables)) {
            JobStatus.Table copy = requireNonNull(status.tables().get(table), table + " is not in the job");
            TableComparison.assertEqual(
                    source, table, tarn.api(), catalog + copy.namespace() + "." + copy.destination());
        }
        return status;
    }

    @Override
    public void close() {
        tarn.api().delete("jobs", name);
        tarn.api().delete("connections", name);
    }
}
