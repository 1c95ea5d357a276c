package io.tarn.cli.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.definition.Secret;
import io.tarn.common.service.ClickHouseSettings;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvironmentTest {
    @Test
    void clickHouseLoginIsTakenOutOfItsUrl() {
        assertThat(new Environment(Map.of("TARN_CLICKHOUSE_URL", "https://me:p%40ss:+w@house:8443")).clickHouse())
                .hasValue(new ClickHouseSettings(URI.create("https://house:8443"), "me", new Secret("p@ss:+w"), false));
    }

    @Test
    void clientsFindAServerThatListensEverywhereOnLoopback() {
        assertThat(new Environment(Map.of("TARN_HOST", "0.0.0.0", "TARN_PORT", "9")).apiUrl())
                .isEqualTo("http://127.0.0.1:9");
    }

    @ParameterizedTest
    @CsvSource({
        "TARN_PORT, eighty",
        "TARN_PORT, 65536",
        "TARN_TOKEN, hunter2 and more",
        "TARN_POSTGRES_URL, jdbc:postgresql://host/db?password=hunter2",
        "TARN_POSTGRES_URL, postgresql://me:hunter2#@host/db",
        "TARN_CLICKHOUSE_URL, me:hunter2@host:8123",
        "TARN_S3_ENDPOINT, host:9000",
        "TARN_S3_ENCRYPTION, yes"
    })
    void badValueIsNamedButASecretIsNotRepeated(String name, String value) {
        Environment environment = new Environment(Map.of(name, value, "TARN_WAREHOUSE", "s3://bucket"));

        assertThatThrownBy(() -> {
                    environment.port();
                    environment.givenToken();
                    environment.postgres();
                    environment.clickHouse();
                    environment.warehouse(Path.of("unused"));
                })
                .hasMessageContaining(name)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void servicesAreNamedInAnyOrderAndStartInTheirOwn() {
        assertThat(Services.named(List.of("gateway", "catalog-service", "writer", "query", "cdc")))
                .isEqualTo(Services.ALL);
        assertThat(Services.named(List.of("cdc", "writer")).names()).containsExactly("writer", "cdc");
        assertThatThrownBy(() -> Services.named(List.of("cdk"))).hasMessageContaining("no service 'cdk'");
    }
}
