package io.tarn.cli.replicate;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.Progress;
import io.tarn.cli.client.Terminal;
import io.tarn.common.job.JobStatus;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The connection and the job that {@code tarn replicate} makes. What an earlier run made is used again, with its edits. */
public final class Replication {
    private final ApiClient api;
    private final MysqlUrl url;
    private final String name;
    private final String connection;

    public Replication(ApiClient api, MysqlUrl url, String name) {
        this.api = api;
        this.url = url;
        this.name = name;
        connection = name + "_mysql";
    }

    /** Each map has the fields of that definition which the user gave. */
    public void define(Map<String, Object> connectionFields, Map<String, Object> jobFields) {
        ObjectNode server = Json.MAPPER
                .createObjectNode()
                .put("type", "mysql")
                .put("host", url.host())
                .put("port", url.port());
        ObjectNode source =
                Json.MAPPER.createObjectNode().put("source", connection).put("database", url.database());
        Optional<ObjectNode> earlierJob = stored("jobs", name, source);
        Optional<ObjectNode> earlierConnection = stored("connections", connection, server);
        logIn(with(earlierConnection.orElse(server).put("user", url.user()), connectionFields));
        try {
            api.put("jobs", name, with(earlierJob.orElse(source.put("namespace", name.replace('-', '_'))), jobFields));
        } catch (TarnException refused) {
            if (earlierConnection.isEmpty()
                    && api.find(ApiClient.path("jobs", name)).isEmpty()) {
                api.delete("connections", connection);
            }
            throw new TarnException(refused.code(), refused.detail().replace("Set 'existing'", "Set --existing"));
        }
    }

    public JobStatus copy() {
        api.resume(name);
        return Progress.ofJob(api, name, () -> api.sync(name));
    }

    /** Commands to try. */
    public String advice(JobStatus status) {
        String query = new TreeMap<>(status.tables())
                .values().stream()
                        .filter(table -> table.state() == JobStatus.TableState.CURRENT)
                        .map(table -> "SELECT * FROM %s.%s LIMIT 10".formatted(table.namespace(), table.destination()))
                        .findFirst()
                        .orElse("SHOW DATABASES");
        return """
                Query it, check it, and see it in the console:
                  %1$s sql "%2$s"
                  %1$s verify %3$s
                  %1$s login""".formatted(Terminal.command(), query, name);
    }

    private void logIn(ObjectNode definition) {
        try {
            api.put("connections", connection, definition);
        } catch (TarnException refused) {
            if (refused.code() != ErrorCode.SOURCE_ACCESS_DENIED) {
                throw refused;
            }
            String password = Terminal.password("Password of %s@%s".formatted(url.user(), url.host()))
                    .orElseThrow(() ->
                            new TarnException(refused.code(), refused.detail() + " MYSQL_PWD can give the password."));
            api.put("connections", connection, definition.put("password", password));
        }
    }

    /** Fails if the name is taken by a definition that lacks these fields. */
    private Optional<ObjectNode> stored(String kind, String named, ObjectNode fields) {
        Optional<ObjectNode> stored =
                api.find(ApiClient.path(kind, named)).map(found -> found.withObjectProperty("definition"));
        if (stored.isPresent() && !stored.get().properties().containsAll(fields.properties())) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "%s/%s exists, and is for another source. Choose another name with --name.".formatted(kind, named));
        }
        return stored;
    }

    private static ObjectNode with(ObjectNode definition, Map<String, Object> fields) {
        fields.forEach(definition::putPOJO);
        return definition;
    }
}
