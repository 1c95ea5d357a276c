package io.tarn.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.common.json.Json;
import io.tarn.common.query.LayerStatus;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Rig;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Defines layers on one job's tables. In their SQL, {@code @} stands for the job's namespace and {@code #} for the layers' own. */
final class Layers implements AutoCloseable {
    private final Job job;
    private final String prefix = Rig.newName("layers");
    private final Map<String, Map<String, Object>> defined = new LinkedHashMap<>();

    Layers(Job job) {
        this.job = job;
    }

    void silver(String name, List<String> key, String sql) {
        put(name, Map.of("kind", "silver", "key", key, "sql", sql));
    }

    /** The table is {@code #name}, unless the definition names one. */
    void put(String name, Map<String, ?> definition) {
        var whole = new HashMap<String, Object>(Map.of("table", "#" + name));
        whole.putAll(definition);
        api().put("layers", id(name), Json.read(named(Json.write(whole)), JsonNode.class));
        defined.put(name, whole);
    }

    String id(String name) {
        return prefix + "_" + name;
    }

    LayerStatus status(String name) {
        return api().layer(id(name)).status();
    }

    LayerStatus refresh(String name) {
        return api().refresh(id(name), false);
    }

    void change(String... statements) {
        job.source().execute(statements);
        job.sync();
    }

    void compact(String table) {
        api().call("POST", "/namespaces/" + named(table).replace(".", "/tables/") + "/compact", null);
    }

    List<List<String>> sql(String sql) {
        return api().sql(named(sql)).text();
    }

    /** Refreshes the layer, and compares its table with its SQL run afresh. */
    LayerStatus assertEqualsItsSql(String name) {
        var status = refresh(name);
        assertThat(sql("SELECT * FROM #" + name))
                .as("%s after %s", name, status.lastRefresh())
                .containsExactlyInAnyOrderElementsOf(sql(sqlOf(name)));
        return status;
    }

    String sqlOf(String name) {
        return (String) defined.get(name).get("sql");
    }

    String named(String text) {
        return text.replace("@", job.lakeTable("")).replace("#", prefix + ".");
    }

    ApiClient api() {
        return job.tarn().api();
    }

    @Override
    public void close() {
        List.copyOf(defined.keySet()).reversed().forEach(name -> api().delete("layers", id(name)));
        job.close();
    }
}
