package io.tarn.e2e.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tarn.cli.client.ApiClient;
import io.tarn.common.definition.Secret;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AccessTest {
    private static final String PASSWORD = "correct horse battery";

    private final TarnProcess tarn = Rig.tarn();
    private final ApiClient admin = tarn.api();
    private final Visitor browser = Visitor.console(tarn);
    private final String name = Rig.newName("person");

    @Test
    void aViewerCannotReadTheStatementsThatHoldSignedRequests() {
        var viewer = loggedIn("viewer");

        for (var table :
                List.of("system.processes", "`system` . \"errors\"", "view(SELECT * FROM system.query_log_0)")) {
            assertThat(viewer.send("POST", "/sql", Map.of("sql", "SELECT * FROM " + table))
                            .body())
                    .contains("FORBIDDEN", "others' statements");
        }
    }

    @Test
    void aViewerReadsAndQueriesButChangesNothing() {
        var viewer = loggedIn("viewer");

        assertThat(viewer.send("GET", "/me", Map.of()).body()).contains(name, "viewer");
        assertThat(viewer.status("GET", "/jobs")).isEqualTo(200);
        assertThat(viewer.send("POST", "/sql", Map.of("sql", "SELECT 6 * 7")).body())
                .contains("42");
        assertThat(viewer.send("POST", "/sql", Map.of("sql", "CREATE DATABASE mine"))
                        .statusCode())
                .isEqualTo(400);
        for (var call : List.of(
                "PUT /jobs/j",
                "DELETE /layers/l",
                "POST /jobs/j/pause",
                "POST /connections/c/test",
                "PUT /users/" + name,
                "POST /tokens",
                "POST /login-links",
                "POST /secret-key/rotate",
                "GET /users",
                "GET /tokens",
                "GET /audit")) {
            var words = call.split(" ", 2);
            assertThat(viewer.status(words[0], words[1])).as(call).isEqualTo(403);
        }

        admin.put("users", name, Map.of("role", "admin"));
        assertThat(viewer.status("GET", "/users")).isEqualTo(200);
        admin.delete("users", name);
        assertThat(viewer.status("GET", "/jobs")).isEqualTo(401);
    }

    @Test
    void theCookieCountsOnlyOnTarnsOwnPages() {
        admin.put("users", name, Map.of("role", "admin", "password", PASSWORD));
        var login = browser.logIn(name, PASSWORD);
        var user = browser.after(login);

        assertThat(login.headers().firstValue("Set-Cookie").orElseThrow())
                .containsIgnoringCase("HttpOnly")
                .contains("SameSite=Strict");
        assertThat(user.without("X-Requested-With").status("POST", "/login-links"))
                .isEqualTo(403);
        assertThat(user.with("Sec-Fetch-Site", "same-site").status("GET", "/jobs"))
                .isEqualTo(403);
        assertThat(browser.without("X-Requested-With").logIn(name, PASSWORD).statusCode())
                .isEqualTo(403);
        assertThat(user.with("Sec-Fetch-Site", "same-origin").status("POST", "/logout"))
                .isEqualTo(204);
        assertThat(user.status("GET", "/me")).isEqualTo(401);
    }

    @Test
    void aNewPasswordEndsTheOtherSessions() {
        var user = loggedIn("viewer");

        assertThat(user.send("PUT", "/me/password", Map.of("current", "a wrong one", "password", PASSWORD + "!"))
                        .statusCode())
                .isEqualTo(401);
        var renewed =
                user.after(user.send("PUT", "/me/password", Map.of("current", PASSWORD, "password", PASSWORD + "!")));

        assertThat(user.status("GET", "/me")).isEqualTo(401);
        assertThat(renewed.status("GET", "/me")).isEqualTo(200);
        assertThatThrownBy(() -> admin.put("users", name, Map.of("password", "short")))
                .hasMessageContaining("12 to 256");
        assertThatThrownBy(() -> admin.put("users", name + "x", Map.of("role", "admin")))
                .hasMessageContaining("no password");
    }

    @Test
    void aLinkLogsInOnceAndNeverReachesTheLog() {
        var link = tarn.run("login").succeeded().strip();
        var code = Map.of("code", link.substring(link.indexOf('=') + 1));

        assertThat(link).startsWith(tarn.url() + "/#login=");
        assertThat(browser.with("Cookie", "tarn_session=" + code.get("code")).status("GET", "/me"))
                .isEqualTo(401);
        assertThat(browser.after(browser.send("POST", "/login", code)).status("GET", "/users"))
                .isEqualTo(200);
        assertThat(browser.send("POST", "/login", code).statusCode()).isEqualTo(401);
        assertThat(tarn.log()).contains("tarn login").doesNotContain("#login=");
    }

    @Test
    void aTokenWorksUntilItIsRevokedOrExpires() {
        var secret = admin.call("POST", "/tokens", Map.of("name", name, "role", "admin"))
                .path("token")
                .asText();
        var program = Visitor.bearing(tarn, secret);
        var brief = Visitor.bearing(
                tarn,
                admin.call("POST", "/tokens", Map.of("name", name + "brief", "expires_in", "1s"))
                        .path("token")
                        .asText());

        assertThat(program.send("GET", "/tokens", Map.of()).body())
                .contains(name, "used_at")
                .doesNotContain(secret);
        assertThatThrownBy(() -> admin.call("POST", "/tokens", Map.of("name", name)))
                .hasMessageContaining("CONFLICT");
        admin.delete("tokens", name);
        assertThat(program.status("GET", "/jobs")).isEqualTo(401);
        await().until(() -> brief.status("GET", "/jobs") == 401);
    }

    @Test
    void failedLoginsAreLimitedEvenAllAtOnce() {
        admin.put("users", name, Map.of("password", PASSWORD));

        var attempts = IntStream.range(0, 8)
                .mapToObj(attempt -> CompletableFuture.supplyAsync(
                        () -> browser.with("X-Forwarded-For", "10.0.0." + attempt)
                                .logIn(name, "guess")
                                .statusCode(),
                        Thread::startVirtualThread))
                .toList();

        assertThat(attempts.stream().map(CompletableFuture::join))
                .containsExactlyInAnyOrder(401, 401, 401, 401, 401, 429, 429, 429);
        assertThat(browser.logIn(name, PASSWORD).body()).contains("TOO_MANY_REQUESTS", "seconds");
        assertThat(browser.logIn("admin", "admin").statusCode()).isEqualTo(401);
    }

    @Test
    void changesAndRefusalsAreAuditedWithoutSecrets() {
        loggedIn("viewer").status("DELETE", "/jobs/" + name);

        var entries = admin.call("GET", "/audit?limit=1000", null)
                .valueStream()
                .filter(entry -> entry.toString().contains(name + "\""))
                .toList();
        assertThat(entries)
                .map(entry -> "%s %s %s"
                        .formatted(
                                entry.path("actor").asText(),
                                entry.path("action").asText(),
                                entry.path("status")))
                .containsExactly(
                        "user/%s DELETE /api/v1/jobs/%s 403".formatted(name, name),
                        "user/%s POST /api/v1/login 200".formatted(name),
                        "owner PUT /api/v1/users/%s 200".formatted(name));
        assertThat(entries.getLast().path("body").asText())
                .contains("viewer", Secret.MASK)
                .doesNotContain(PASSWORD);
    }

    private Visitor loggedIn(String role) {
        admin.put("users", name, Map.of("role", role, "password", PASSWORD));
        return browser.after(browser.logIn(name, PASSWORD));
    }
}
