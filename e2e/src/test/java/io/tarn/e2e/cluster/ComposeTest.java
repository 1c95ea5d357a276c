package io.tarn.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.e2e.rig.Rig;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.lake.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ComposeTest {
    private static final ComposeFile FILE = ComposeFile.read(Map.of());

    @Test
    void everyContainerIsPinnedCheckedAndNotRoot() {
        assertThat(FILE.services().properties()).hasSize(13).allSatisfy(service -> {
            assertThat(service.getValue().path("image").asText()).matches(".+:v?\\d+\\.\\d+.*");
            assertThat(service.getValue().path("user").asText()).matches("(?!root|0)\\w+(:\\d+)?");
            assertThat(service.getValue().has("healthcheck")).isTrue();
        });
    }

    @Test
    void onlyThePortsThatUsersNeedArePublishedAndOnlyOnLoopback() {
        assertThat(FILE.services().findValues("ports").stream().flatMap(JsonNode::valueStream))
                .map(port -> port.path("host_ip").asText() + ":"
                        + port.path("published").asText())
                .containsExactlyInAnyOrder(
                        "127.0.0.1:8000", "127.0.0.1:8181", "127.0.0.1:8123", "127.0.0.1:8333", "127.0.0.1:3000");
    }

    @Test
    void nothingKeepsAServiceFromScaling() {
        assertThat(Stack.SERVICES).map(FILE.services()::path).allSatisfy(service -> {
            assertThat(service.has("ports") || service.has("container_name")).isFalse();
            assertThat(service.path("volumes").findValues("source")).isEmpty();
        });
    }

    @Test
    void everyMountedFileExists() {
        assertThat(FILE.services().findValues("volumes").stream().flatMap(JsonNode::valueStream))
                .filteredOn(volume -> volume.path("type").asText().equals("bind"))
                .map(volume -> Path.of(volume.path("source").asText()))
                .isNotEmpty()
                .allMatch(Files::exists);
    }

    @Test
    void theLoginForBiToolsHasTheSettingsThatKeepAnswersExact() throws IOException {
        var profile = Files.readString(Rig.PROJECT.resolve("docker/clickhouse-bi.xml"));

        Stream.of(ClickHouse.EXACT, Lake.NO_STATISTICS)
                .forEach(settings -> settings.forEach(
                        (name, value) -> assertThat(profile).contains("<%s>%s<".formatted(name, value))));
    }
}
