package io.tarn.e2e.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.cli.client.ApiClient;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TlsTest {
    @Test
    void apiAndCatalogSpeakOnlyTlsAndTheEmbeddedEngineStillReadsTheLake() throws Exception {
        var own = new SelfSigned("ip:127.0.0.1");
        var source = Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (41), (1)");
        try (var tarn = new TarnProcess(Rig.newFolder("tls"))
                        .with(Map.of(
                                "TARN_POSTGRES_URL", Rig.newPostgresDatabase(),
                                "TARN_TLS_CERT", own.certificate.toString(),
                                "TARN_TLS_KEY", own.key.toString()))
                        .start();
                var https = HttpClient.newBuilder().sslContext(own.context).build()) {
            var url = tarn.url().replace("http:", "https:");
            var api = new ApiClient(url, tarn.token(), own.certificate);
            api.put("connections", "shop", source.server().connectionDefinition());
            api.put("jobs", "copy", Map.of("source", "shop", "database", source.name(), "namespace", "n"));
            api.sync("copy");

            assertThat(tarn.run("sql", "SELECT sum(id) FROM n.t").succeeded()).contains("42");
            var tables = HttpRequest.newBuilder(
                            URI.create(tarn.catalogUrl().replace("http:", "https:") + "/v1/namespaces/n/tables"))
                    .header("Authorization", "Bearer " + tarn.token());
            assertThat(https.send(tables.build(), HttpResponse.BodyHandlers.ofString())
                            .body())
                    .contains("\"t\"");
            var login = HttpRequest.newBuilder(URI.create(url + "/api/v1/login"))
                    .header("X-Requested-With", "tarn")
                    .POST(HttpRequest.BodyPublishers.ofString(Json.write(Map.of(
                            "code", api.call("POST", "/login-links", null).path("code")))));
            assertThat(https.send(login.build(), HttpResponse.BodyHandlers.ofString())
                            .headers()
                            .firstValue("Set-Cookie")
                            .orElseThrow())
                    .contains("Secure");
            assertThatThrownBy(() -> tarn.api().jobs()).hasMessageContaining("no answer");
            assertThatThrownBy(() -> new ApiClient(url, tarn.token()).jobs()).hasMessageContaining("TARN_TLS_CA");
            var other = new SelfSigned("ip:127.0.0.1");
            assertThatThrownBy(() -> new ApiClient(url, tarn.token(), other.certificate).jobs())
                    .hasMessageContaining("TARN_TLS_CA");
        }
    }
}
