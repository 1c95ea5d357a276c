package io.tarn.query.refresh;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.definition.LayerSpec;
import io.tarn.common.json.Json;
import io.tarn.common.state.Definitions;
import io.tarn.query.layer.Layer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** All the layers as they are defined now, wherever they run. Each definition is parsed once. */
final class Blueprints {
    private record Parsed(String json, Layer layer) {}

    private final Workshop workshop;
    private final Map<String, Parsed> parsed = new ConcurrentHashMap<>();

    Blueprints(Workshop workshop) {
        this.workshop = workshop;
    }

    Graph graph() {
        var stored = workshop.services().definitions().list(Definitions.LAYERS);
        parsed.keySet().retainAll(stored.stream().map(Definitions.Stored::name).collect(toSet()));
        return new Graph(stored.stream().map(this::parse).toList());
    }

    private Layer parse(Definitions.Stored<LayerSpec> stored) {
        var json = Json.write(stored.spec());
        var known = parsed.get(stored.name());
        if (known == null || !known.json().equals(json)) {
            known = new Parsed(json, workshop.parse(stored.name(), stored.spec()));
            parsed.put(stored.name(), known);
        }
        return known.layer();
    }
}
