package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.server.Ports;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.OutsideClickHouse;
import io.tarn.e2e.rig.Rig;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.PfxOptions;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClickHouseConnectionTest {
    private final ApiClient api = Rig.tarn().api();
    private final OutsideClickHouse server = Rig.clickHouse();
    private final String name = Rig.newName("sales");
    private final String path = "/connections/" + name;
    private final String password = server.settings().password().clearText();

    @Test
    void aServerCanBeTestedAndLookedInto() {
        define("comment", "Sales team");
        assertThat(get("").at("/definition/comment").asText()).isEqualTo("Sales team");
        assertThat(api.call("POST", path + "/test", null).get("findings").findValuesAsText("outcome"))
                .hasSizeGreaterThan(1)
                .containsOnly("ok");

        api.call("POST", path + "/databases", Map.of("name", name + "`x"));
        api.call("POST", path + "/databases", Map.of("name", name));
        server.execute(
                "CREATE TABLE %s.t (id UInt64, note Nullable(String)) ENGINE = MergeTree ORDER BY id".formatted(name),
                "INSERT INTO %s.t VALUES (1, 'a\\nb'), (2, NULL), (3, 'c')".formatted(name));

        assertThat(get("/databases").valueStream().map(JsonNode::asText))
                .contains(name, name + "`x")
                .doesNotContain("system");
        var tables = "/databases/" + name + "/tables";
        assertThat(get(tables)).containsExactly(get(tables + "/t"));
        assertThat(get(tables + "/t").toString())
                .contains(
                        "\"engine\":\"MergeTree\",\"order_by\":\"id\"",
                        "\"rows\":3",
                        "{\"name\":\"note\",\"type\":\"Nullable(String)\"}");
        assertThat(get(tables + "/t/rows?limit=2").get("rows")).hasToString("[[1,\"a\\nb\"],[2,null]]");
        server.execute("CREATE VIEW %s.sums AS SELECT toDecimal128('12345678901234567890.10', 2)".formatted(name));
        assertThat(get(tables + "/sums/rows").get("rows")).hasToString("[[\"12345678901234567890.10\"]]");
        assertThatThrownBy(() -> get(tables + "/nope/rows")).hasMessageContaining("UNKNOWN_TABLE");
        assertThatThrownBy(() -> get("/databases/nope/tables")).hasMessageContaining("UNKNOWN_DATABASE");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"http://%s/%s", "clickhouse://%s/%s", "jdbc:clickhouse://%s/%s", "jdbc:ch:http://%s?database=%s"
            })
    void theDatabaseInEverySpellingOfAUrlCounts(String spelling) {
        var url = spelling.formatted(server.settings().url().getAuthority(), name);
        assertThatThrownBy(() -> define("url", url)).hasMessageContainingAll("UNKNOWN_DATABASE", name);

        server.execute("CREATE DATABASE " + name);
        define("url", url);
        assertThat(api.call("POST", path + "/test", null).toString()).contains("`" + name + "`.*");
    }

    @Test
    void aPasswordInTheUrlIsUsedAndNeverShown() {
        var url = "clickhouse://tarn:%s@%s"
                .formatted(password, server.settings().url().getAuthority());
        var reply = api.put("connections", name, Map.of("type", "clickhouse", "url", url));

        assertThat(reply + get("").toString()).contains("********").doesNotContain(password);
        assertThat(api.call("POST", path + "/test", null).get("ok").asBoolean()).isTrue();
    }

    @Test
    void aStoredPasswordOutlivesAnEditButGoesToNoOtherServer() throws IOException {
        define();
        define("password", "********", "comment", "edited");

        try (var other = new Relay(server.settings().url().getPort())) {
            var url = "http://%s:%d".formatted(Ports.LOOPBACK, other.port());
            assertThatThrownBy(() -> define("url", url, "password", "********")).hasMessageContaining("another server");
            assertThatThrownBy(() ->
                            api.put("connections", name, Map.of("type", "clickhouse", "url", url, "user", "tarn")))
                    .hasMessageContaining("SOURCE_ACCESS_DENIED");
            define("url", url);
        }
        assertThatThrownBy(() -> define("password", "wrong")).hasMessageContaining("SOURCE_ACCESS_DENIED");
    }

    @Test
    void httpsWorksWithTheGivenCertificateAndNoOther() {
        var keys = Rig.newFolder("tls").resolve("keys.p12").toString();
        keytool(keys, "-genkeypair", "-keyalg", "EC", "-dname", "CN=test", "-ext", "san=ip:" + Ports.LOOPBACK);
        var tls = new NetServerOptions()
                .setSsl(true)
                .setKeyCertOptions(new PfxOptions().setPath(keys).setPassword("secret"));
        var vertx = Vertx.vertx();
        try {
            var client = vertx.createNetClient();
            var front = vertx.createNetServer(tls).connectHandler(outer -> {
                outer.pause();
                client.connect(server.settings().url().getPort(), Ports.LOOPBACK)
                        .onSuccess(inner -> Future.join(outer.pipeTo(inner), inner.pipeTo(outer)));
            });
            var url = "https://%s:%d"
                    .formatted(
                            Ports.LOOPBACK,
                            front.listen(0, Ports.LOOPBACK).await().actualPort());
            assertThatThrownBy(() -> define("url", url)).hasMessageContaining("SOURCE_UNREACHABLE");
            define("url", url, "tls_ca", keytool(keys, "-exportcert", "-rfc"));
            assertThat(get("/databases").isArray()).isTrue();
        } finally {
            vertx.close().await();
        }
    }

    @Test
    void tarnsOwnConnectionsAlwaysExist() {
        assertThat(api.call("GET", "/connections", null).findValuesAsText("name"))
                .contains("lake", "clickhouse");
        assertThat(api.call("POST", "/connections/clickhouse/test", null)
                        .get("ok")
                        .asBoolean())
                .isTrue();
        assertThatThrownBy(() -> api.delete("connections", "clickhouse")).hasMessageContaining("reserved");
    }

    private void define(String... changes) {
        var definition = new HashMap<>(server.connectionDefinition());
        for (int at = 0; at < changes.length; at += 2) {
            definition.put(changes[at], changes[at + 1]);
        }
        api.put("connections", name, definition);
    }

    private JsonNode get(String below) {
        return api.call("GET", path + below, null);
    }

    private static String keytool(String keys, String... arguments) {
        var tool = Rig.jdkProgram("keytool");
        var command = new ProcessBuilder(tool, "-keystore", keys, "-storepass", "secret", "-alias", "test");
        command.command().addAll(List.of(arguments));
        return Commands.run(command).succeeded();
    }
}
