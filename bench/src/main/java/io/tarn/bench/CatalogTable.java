package io.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import java.util.stream.IntStream;

/** A table of 20 columns. Each commit adds a snapshot and expires the oldest, so that 20 remain. One thread commits to it. */
final class CatalogTable {
    private static final int SNAPSHOTS = 20;
    private static final String COLUMNS = IntStream.rangeClosed(1, 20)
            .mapToObj("{'id': %1$d, 'name': 'column_%1$d', 'type': 'string', 'required': false}"::formatted)
            .collect(joining(", "));

    private final CatalogServer catalog;
    private final String path;
    private final String location;
    private long snapshot;

    CatalogTable(CatalogServer catalog, String namespace, String name) {
        this.catalog = catalog;
        String tables = "/v1/namespaces/" + namespace + "/tables";
        path = tables + "/" + name;
        byte[] created = catalog.send(tables, """
                {'name': '%s', 'schema': {'type': 'struct', 'fields': [%s]}, 'stage-create': false,
                 'properties': {'write.metadata.delete-after-commit.enabled': 'true', 'write.metadata.previous-versions-max': '%d'}}""".formatted(name, COLUMNS, SNAPSHOTS));
        location = metadata(created).get("location").asText();
    }

    void fill() {
        while (snapshot < SNAPSHOTS) {
            commit();
        }
    }

    void load() {
        catalog.fetch(path);
    }

    void commit() {
        Long parent = snapshot == 0 ? null : snapshot;
        snapshot++;
        catalog.send(path, """
                {'requirements': [{'type': 'assert-ref-snapshot-id', 'ref': 'main', 'snapshot-id': %2$s}], 'updates': [
                  {'action': 'add-snapshot', 'snapshot': {'snapshot-id': %1$d, %3$s 'sequence-number': %1$d, 'schema-id': 0,
                    'timestamp-ms': %4$d, 'manifest-list': '%5$s/metadata/snap-%1$d.avro',
                    'summary': {'operation': 'append', 'total-equality-deletes': '0', 'added-data-files': '1', 'added-records': '1000', 'total-records': '%1$d000'}}},
                  {'action': 'set-snapshot-ref', 'ref-name': 'main', 'type': 'branch', 'snapshot-id': %1$d},
                  {'action': 'remove-snapshots', 'snapshot-ids': [%6$d]}]}""".formatted(
                        snapshot,
                        parent,
                        parent == null ? "" : "'parent-snapshot-id': " + parent + ",",
                        System.currentTimeMillis(),
                        location,
                        snapshot - SNAPSHOTS));
    }

    void check() {
        JsonNode metadata = metadata(catalog.get(path));
        assertThat(metadata.get("current-snapshot-id").asLong()).isEqualTo(snapshot);
        assertThat(metadata.get("snapshots")).hasSize(SNAPSHOTS);
    }

    private static JsonNode metadata(byte[] reply) {
        return Json.read(new String(reply, UTF_8), JsonNode.class).get("metadata");
    }
}
