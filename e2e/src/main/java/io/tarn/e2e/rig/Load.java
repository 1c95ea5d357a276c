package io.tarn.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.DefinitionFile;
import io.tarn.common.json.Json;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.load.Preview;
import java.io.ByteArrayInputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A load that is defined in YAML. In that, and in SQL, {@code @.} stands for a database of the load's name. */
public record Load(TarnProcess tarn, String name) implements AutoCloseable {
    /** Not defined yet. */
    public Load(TarnProcess tarn) {
        this(tarn, Rig.newName("load"));
    }

    public Load define(String yaml) {
        tarn.api().put("loads", name, definition(yaml));
        return this;
    }

    public Preview preview(String yaml) {
        return Json.MAPPER.convertValue(call("POST", "/preview", definition(yaml)), Preview.class);
    }

    public LoadStatus status() {
        return Json.MAPPER.convertValue(call("GET", "", null).get("status"), LoadStatus.class);
    }

    public LoadStatus sync() {
        return post("sync");
    }

    public LoadStatus post(String action) {
        return Json.MAPPER.convertValue(call("POST", "/" + action, null), LoadStatus.class);
    }

    public JsonNode get(String list) {
        return call("GET", "/" + list, null);
    }

    public String named(String text) {
        return text.replace("@.", name + ".");
    }

    @Override
    public void close() {
        if (tarn.api().loads().stream().map(ApiClient.Load::name).anyMatch(name::equals)) {
            tarn.api().delete("loads", name);
        }
    }

    private JsonNode definition(String yaml) {
        var file = "loads:\n  it:\n" + named(yaml).indent(4);
        return DefinitionFile.read("test", new ByteArrayInputStream(file.getBytes(UTF_8)), Map.of())
                .getFirst()
                .body();
    }

    private JsonNode call(String method, String path, @Nullable Object body) {
        return tarn.api().call(method, "/loads/" + name + path, body);
    }
}
