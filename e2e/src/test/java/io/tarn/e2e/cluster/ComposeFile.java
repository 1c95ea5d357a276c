package io.tarn.e2e.cluster;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.tool.Tool;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import java.util.List;
import java.util.Map;

/** The project's {@code docker-compose.yml}, as Docker Compose itself reads it. */
record ComposeFile(JsonNode services) {
    /** @param secrets in place of those that {@code docker/make-env} makes */
    static ComposeFile read(Map<String, String> secrets) {
        var made = Rig.newFolder("compose").resolve("env").toString();
        Commands.run(new ProcessBuilder(Rig.PROJECT.resolve("docker/make-env").toString(), made))
                .succeeded();
        var config = new ProcessBuilder(
                        Tool.DOCKER_COMPOSE.folder().resolve("docker-compose").toString(),
                        "--env-file=" + made,
                        "--profile=demo",
                        "config",
                        "--format=json")
                .directory(Rig.PROJECT.toFile());
        config.environment().keySet().removeIf(name -> name.startsWith("TARN_"));
        config.environment().putAll(secrets);
        return new ComposeFile(
                Json.read(Commands.run(config).succeeded(), JsonNode.class).path("services"));
    }

    List<String> list(String service, String pointer) {
        return services.path(service)
                .at(pointer)
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    Map<String, String> environment(String service) {
        return services.path(service)
                .path("environment")
                .propertyStream()
                .collect(
                        toMap(Map.Entry::getKey, variable -> variable.getValue().asText()));
    }
}
