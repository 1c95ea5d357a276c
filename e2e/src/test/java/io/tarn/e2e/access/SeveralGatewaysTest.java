package io.tarn.e2e.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.server.Ports;
import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.Members;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SeveralGatewaysTest {
    private static final String PASSWORD = "correct horse battery";

    private final Members members = new Members(
            Rig.newTarn().with(Map.of("TARN_TRUST_PROXY", "true", "TARN_CLUSTER_HOST", Ports.LOOPBACK)),
            "gateway",
            "catalog",
            "writer",
            "cdc",
            "query");
    private final TarnProcess first = members.first();
    private final TarnProcess second = members.add("gateway");

    @BeforeAll
    void start() {
        members.start(first, second);
    }

    @AfterAll
    void stop() {
        members.close();
    }

    @Test
    void aLoginAndItsLimitHoldOnEveryGateway() {
        first.api().put("users", "ada", Map.of("password", PASSWORD));
        var here = Visitor.console(first).after(Visitor.console(first).logIn("ada", PASSWORD));
        var there = new Visitor(second.url(), here.headers());

        assertThat(there.status("GET", "/jobs")).isEqualTo(200);
        assertThat(there.status("POST", "/logout")).isEqualTo(204);
        assertThat(here.status("GET", "/jobs")).isEqualTo(401);
        assertThat(IntStream.range(0, 6)
                        .map(attempt -> Visitor.console(attempt % 2 == 0 ? first : second)
                                .with("X-Forwarded-For", "10.0.0.%d, 192.0.2.1".formatted(attempt))
                                .logIn("ada", "guess")
                                .statusCode()))
                .containsExactly(401, 401, 401, 401, 401, 429);
        assertThat(Visitor.console(first)
                        .with("X-Forwarded-For", "192.0.2.2")
                        .logIn("ada", PASSWORD)
                        .statusCode())
                .isEqualTo(200);
    }

    @Test
    void theSecretKeyChangesWhileTheClusterRuns() {
        var source = Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY AUTO_INCREMENT)");
        var old = first.environment().get("TARN_SECRET_KEY");
        var fresh = Base64.getEncoder().encodeToString("a key of exactly thirty-two byte".getBytes(UTF_8));
        try (var job = first.replicate(source)) {
            restart(second, old + "," + fresh);
            // The last member to learn the new key may put it first at once.
            restart(first, fresh + "," + old);
            members.api(second).put("connections", job.name(), source.server().connectionDefinition());
            restart(second, fresh + "," + old);
            assertThat(first.run("rotate-key").succeeded()).contains("encrypted");
            restart(second, fresh);

            assertThat(members.api(second)
                            .call("POST", "/connections/" + job.name() + "/test", null)
                            .path("ok")
                            .asBoolean())
                    .isTrue();
            source.execute("INSERT INTO t VALUES ()");
            job.assertLakeEqualsMysql();
            assertThat(members.add("gateway").run("serve", "gateway").output())
                    .contains("TARN_SECRET_KEY is not the one");
        }
    }

    private void restart(TarnProcess member, String keys) {
        member.stop();
        members.start(member.with(Map.of("TARN_SECRET_KEY", keys)));
    }

    @Test
    void anIncidentIsToldOnceWhenItStartsAndOnceWhenItEnds() throws Exception {
        var source = Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY)");
        var api = first.api();
        try (var hook = new Webhook();
                var mailbox = new Mailbox("ip:127.0.0.1");
                var job = first.replicate(source, Map.of("commit_interval", "1s"))) {
            try (var relay = new Relay(source.server().port())) {
                var relayed = new HashMap<>(source.server().connectionDefinition());
                relayed.put("port", relay.port());
                api.put("connections", job.name(), relayed);
                job.sync();
                api.put("alerts", "mail", mailbox.alert(Map.of("after", "3s", "lag", "1m")));
                api.put(
                        "alerts",
                        "hook",
                        Map.of(
                                "type",
                                "webhook",
                                "url",
                                hook.url(),
                                "events",
                                List.of("lag", "recovery"),
                                "lag",
                                "5s",
                                "after",
                                "3s"));
            }
            await().until(() -> !hook.calls.isEmpty() && !mailbox.mails.isEmpty());
            assertThat(api.call("GET", "/incidents", null)).hasSize(2).noneMatch(incident -> incident.has("ended_at"));
            await().during(Duration.ofSeconds(5)).until(() -> hook.calls.size() == 1);

            api.put("connections", job.name(), source.server().connectionDefinition());
            await().during(Duration.ofSeconds(3)).until(() -> hook.calls.size() >= 2 && mailbox.mails.size() >= 2);

            assertThat(hook.each("event")).containsExactly("lag", "recovery");
            assertThat(Set.copyOf(hook.each("incident"))).hasSize(1);
            assertThat(mailbox.mails)
                    .satisfiesExactly(
                            mail -> assertThat(mail).contains(job.name() + ": failure", "SOURCE_"),
                            mail -> assertThat(mail).contains(job.name() + ": recovery"));
            assertThat(members.api(second).call("GET", "/incidents", null))
                    .hasSize(2)
                    .allMatch(incident -> incident.has("ended_at"));
        }
    }
}
