package io.tarn.e2e.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.ApiClient;
import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AlertsTest {

    private final TarnProcess tarn = Rig.tarn();
    private final ApiClient api = tarn.api();
    private final String name = Rig.newName("alert");

    @AfterEach
    void deleteTheAlert() {
        Visitor.bearing(tarn, tarn.token()).status("DELETE", "/alerts/" + name);
    }

    @Test
    void aWebhookHearsOfSyncsRefreshesAndSchemaChangesInOrderEvenIfItWasDown() throws Exception {
        var source = Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
        try (var hook = new Webhook();
                var job = tarn.replicate(source)) {
            job.sync();
            hook.status.set(503);
            api.put(
                    "alerts",
                    name,
                    Map.of(
                            "type",
                            "webhook",
                            "url",
                            hook.url(),
                            "secret",
                            "shared",
                            "events",
                            List.of("sync", "refresh", "schema_change"),
                            "only",
                            List.of("job/" + job.name(), "layer/" + name)));
            source.execute(
                    "ALTER TABLE t ADD note TEXT",
                    "CREATE TABLE u (id INT PRIMARY KEY)",
                    "RENAME TABLE u TO v",
                    "DROP TABLE v");
            job.sync();
            await().until(() -> api.call("GET", "/alerts/" + name, null)
                    .at("/status/error")
                    .asText()
                    .contains("503"));
            hook.status.set(204);
            await().until(() -> hook.calls.size() >= 5);
            api.put(
                    "layers",
                    name,
                    Map.of(
                            "kind",
                            "gold",
                            "table",
                            "alerts." + name,
                            "sql",
                            "SELECT count() AS n FROM " + job.lakeTable("t")));
            await().until(() -> hook.each("event").contains("refresh"));
            api.delete("layers", name);

            assertThat(hook.each("event"))
                    .containsExactlyInAnyOrder(
                            "sync", "schema_change", "schema_change", "schema_change", "schema_change", "refresh");
            assertThat(hook.each("table")).containsSubsequence("t", "u", "v", "v");
            assertThat(hook.each("text")).anyMatch(text -> text.contains("[id, note]"));
            var mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec("shared".getBytes(UTF_8), mac.getAlgorithm()));
            assertThat(hook.calls)
                    .allSatisfy(call -> assertThat(call.signature())
                            .isEqualTo("sha256="
                                    + HexFormat.of()
                                            .formatHex(mac.doFinal(call.body().getBytes(UTF_8)))));
            assertThat(api.call("GET", "/alerts", null) + tarn.log() + api.call("GET", "/audit", null))
                    .doesNotContain(Webhook.PATH);
        }
    }

    @Test
    void aLayerAndALoadAreToldOfWhenTheyFailAndWhenTheyRecover() throws IOException {
        var source = Rig.mysql()
                .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, text CHAR(9))", "INSERT INTO t VALUES (1, '1')");
        var bucket = new Bucket().put("a.jsonl", "{\"text\": \"1\"}\n");
        api.put("connections", name, Bucket.connectionDefinition());
        try (var hook = new Webhook();
                var job = tarn.replicate(source);
                var load = new Load(tarn)) {
            job.sync();
            var subjects = List.of("layer/" + name, "load/" + load.name());
            api.put(
                    "layers",
                    name,
                    Map.of(
                            "kind",
                            "gold",
                            "table",
                            "alerts." + name,
                            "sql",
                            "SELECT sum(throwIf(text = 'two', 'not two')) AS n FROM " + job.lakeTable("t")));
            api.refresh(name, false);
            load.define(
                            "from: {connection: %s, path: '%s', format: jsonl}\ninto: {connection: clickhouse, table: '@.t', create: true}\nsql: SELECT throwIf(text = 'two', 'not two') AS n FROM source\ninterval: 1s"
                                    .formatted(name, bucket.path()))
                    .sync();
            api.put(
                    "alerts",
                    name,
                    Map.of(
                            "type",
                            "webhook",
                            "url",
                            hook.url(),
                            "events",
                            List.of("failure", "recovery", "sync"),
                            "only",
                            subjects,
                            "after",
                            "1s"));

            source.execute("INSERT INTO t VALUES (2, 'two')");
            job.sync();
            bucket.put("b.jsonl", "{\"text\": \"two\"}\n");
            await().untilAsserted(() -> assertThat(subjects)
                    .allSatisfy(subject ->
                            assertThat(hook.texts(subject, "failure")).anyMatch(text -> text.contains("two"))));

            source.execute("UPDATE t SET text = '2'");
            job.sync();
            bucket.put("b.jsonl", "{\"text\": \"2\"}\n");
            await().untilAsserted(() -> {
                assertThat(subjects)
                        .allSatisfy(subject -> assertThat(hook.texts(subject, "recovery"))
                                .hasSameSizeAs(hook.texts(subject, "failure")));
                assertThat(hook.texts("load/" + load.name(), "sync")).isNotEmpty();
            });
            api.delete("layers", name);
        }
        api.delete("connections", name);
    }

    @Test
    void anEditKeepsTheSecretsThatItLeavesOut() throws IOException {
        try (var hook = new Webhook()) {
            var stored = api.put("alerts", name, Map.of("type", "webhook", "url", hook.url()));
            api.put("alerts", name, stored.path("definition"));
            api.put("alerts", name, Map.of("type", "webhook", "lag", "1h"));
            test();

            assertThat(hook.each("event")).containsExactly("test");
            hook.status.set(302);
            assertThatThrownBy(this::test).hasMessageContainingAll("NOT_DELIVERED", "302");
        }
    }

    @Test
    void mailGoesOnlyToAServerThatProvesItsName() throws Exception {
        try (var right = new Mailbox("ip:127.0.0.1");
                var other = new Mailbox("dns:other.example.com")) {
            api.put("alerts", name, right.alert(Map.of()));
            test();
            api.put("alerts", name, right.alert(Map.of("password", "not the password")));
            assertThatThrownBy(this::test)
                    .hasMessageContaining("NOT_DELIVERED")
                    .hasMessageNotContaining("not the password");
            api.put("alerts", name, other.alert(Map.of()));
            assertThatThrownBy(this::test).hasMessageContaining("NOT_DELIVERED");

            assertThat(right.mails)
                    .singleElement()
                    .asString()
                    .contains("To: duty@example.com", "[Tarn] alert/" + name + ": test");
            assertThat(other.mails).isEmpty();
        }
    }

    @Test
    void anAlertThatCannotWorkIsRefused() {
        var url = "http://127.0.0.1/";
        Map.of(
                        "'url'", Map.of("type", "webhook"),
                        "https://host/path", Map.of("type", "webhook", "url", "not a URL"),
                        "nothing to recover from", Map.of("type", "webhook", "url", url, "events", List.of("recovery")),
                        "job/NAME", Map.of("type", "webhook", "url", url, "only", List.of("shop")),
                        "plain address",
                                Map.of(
                                        "type",
                                        "email",
                                        "host",
                                        "127.0.0.1",
                                        "from",
                                        "a@example.com",
                                        "to",
                                        "b@example.com\r\nX: y"),
                        "email, webhook", Map.of("type", "pigeon"))
                .forEach((remedy, alert) -> assertThatThrownBy(() -> api.put("alerts", name, alert))
                        .hasMessageContainingAll("INVALID_REQUEST", remedy));
        assertThat(api.call("GET", "/alerts", null).toString()).doesNotContain(name + "\"");
    }

    private void test() {
        api.call("POST", "/alerts/" + name + "/test", null);
    }
}
