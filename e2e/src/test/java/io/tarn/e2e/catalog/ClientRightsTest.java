package io.tarn.e2e.catalog;

import static io.tarn.e2e.catalog.RestCatalogTest.assertError;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class ClientRightsTest {
    private final TarnProcess tarn = Rig.tarn();
    private final RawHttp admin = new RawHttp(tarn.catalogUrl(), tarn.token());
    private final String open = Rig.newName("open");
    private final String own = Rig.newName("own");
    private final String closed = Rig.newName("closed");
    private final NamedClient client = NamedClient.create(tarn, List.of(open, closed + ".public"), List.of(own));
    private final RawHttp http = client.http();

    @BeforeEach
    void createTables() {
        for (var namespace : List.of(open, own, closed)) {
            admin.send("POST", "/v1/namespaces", Requests.namespace(namespace, "public"));
            admin.send("POST", "/v1/namespaces", Requests.namespace(namespace, "private"));
            assertThat(admin.send("POST", tables(namespace), Requests.table("t"))
                            .status())
                    .isEqualTo(200);
        }
    }

    @Test
    void aClientSeesOnlyItsNamespacesAndTheWayToThem() {
        assertThat(http.send("GET", "/v1/namespaces").json().get("namespaces"))
                .map(levels -> levels.get(0).asText())
                .containsExactly(closed, open, own);
        assertThat(http.send("GET", "/v1/namespaces?parent=" + closed).json().get("namespaces"))
                .map(levels -> levels.get(1).asText())
                .containsExactly("public");
        assertThat(http.send("GET", tables(closed)).json().get("identifiers")).isEmpty();
        assertThat(http.send("GET", tables(open + "%1Fprivate")).status()).isEqualTo(200);
        assertThat(http.send("GET", tables(open) + "/t").status()).isEqualTo(200);
        for (var path : List.of(
                tables(closed) + "/t",
                tables(closed) + "/absent",
                tables(closed) + "/t/credentials",
                tables(closed + "%1Fprivate"),
                tables(closed + ".public"),
                tables(open + "0"),
                "/v1/namespaces/" + closed + "/views/v")) {
            assertError(http.send("GET", path), 403, "ForbiddenException");
        }
    }

    @Test
    void everyChangeNeedsTheRightToWriteWhereItHappens() {
        var namespace = "/v1/namespaces/" + open;
        var twoTables = Stream.of(own, open)
                .map(name -> Requests.setProperty("seen")
                        .replaceFirst("\\{", "{'identifier': {'namespace': ['%s'], 'name': 't'}, ".formatted(name)))
                .collect(joining(", ", "{'table-changes': [", "]}"));
        var refused = Stream.of(
                http.send("POST", "/v1/namespaces", Requests.namespace(open, "more")),
                http.send("POST", namespace + "/properties", "{'updates': {'a': 'b'}}"),
                http.send("DELETE", namespace + "%1Fpublic"),
                http.send("POST", namespace + "/tables", Requests.table("more")),
                http.send("POST", namespace + "/tables/t", Requests.setProperty("seen")),
                http.send("DELETE", namespace + "/tables/t"),
                http.send("POST", namespace + "/register", "{}"),
                http.send("POST", namespace + "/register-view", "{}"),
                http.send("POST", namespace + "/views", "{}"),
                http.send("POST", namespace + "/views/v", "{}"),
                http.send("DELETE", namespace + "/views/v"),
                http.send("POST", "/v1/tables/rename", Requests.rename(open, "t", own, "taken")),
                http.send("POST", "/v1/tables/rename", Requests.rename(own, "t", open, "given")),
                http.send("POST", "/v1/transactions/commit", twoTables));

        assertThat(refused).allSatisfy(reply -> assertError(reply, 403, "ForbiddenException"));
        assertThat(http.send("GET", tables(own) + "/t").text()).doesNotContain("seen");
        assertThat(http.send("POST", tables(own) + "/t", Requests.setProperty("seen"))
                        .status())
                .isEqualTo(200);
    }

    @Test
    void aClientCannotTakeTheFilesOfADroppedTableInAnotherNamespace() {
        var table = admin.send("GET", tables(closed) + "/t").json();
        admin.send("DELETE", tables(closed) + "/t");

        var around = Requests.table(
                "taken",
                "'location': '%s'".formatted(table.at("/metadata/location").asText()));

        assertError(register(http, own, table), 400, "BadRequestException");
        assertError(http.send("POST", tables(own), around), 400, "BadRequestException");
        assertThat(register(admin, own, table).status()).isEqualTo(200);
    }

    @Test
    void namespacesWhoseNamesLookAlikeDoNotShareAFolder() {
        var nested = admin.send("POST", tables(closed + "%1Fprivate"), Requests.table("t"))
                .json();
        admin.send("DELETE", tables(closed + "%1Fprivate") + "/t");
        var lookalike = NamedClient.create(tarn, List.of(), List.of(closed + "_private"))
                .http();
        lookalike.send("POST", "/v1/namespaces", Requests.namespace(closed + "_private"));

        assertError(register(lookalike, closed + "_private", nested), 400, "BadRequestException");
        var itsOwn = NamedClient.create(tarn, List.of(), List.of(closed + ".private"))
                .http();
        assertThat(register(itsOwn, closed + "%1Fprivate", nested).status()).isEqualTo(200);
    }

    @Test
    void aTableThatIsDroppedStaysItsNamespacesEvenInAnothersFolder() {
        admin.send("POST", "/v1/tables/rename", Requests.rename(own, "t", closed, "moved"));
        var moved = admin.send("GET", tables(closed) + "/moved").json();
        admin.send("DELETE", tables(closed) + "/moved");
        var around = Requests.table(
                "taken",
                "'location': '%s'".formatted(moved.at("/metadata/location").asText()));

        assertThat(register(http, own, moved).text()).contains("may not write");
        assertThat(http.send("POST", tables(own), around).text()).contains("may not write");
        var ofBoth = NamedClient.create(tarn, List.of(), List.of(own, closed)).http();
        assertThat(register(ofBoth, own, moved).status()).isEqualTo(200);
    }

    @Test
    void aSecretIsShownOnceAndOpensOnlyTheCatalog() {
        var changed = tarn.api().put("catalog-clients", client.name(), Map.of("read", List.of(closed)));

        assertThat(changed.has("secret")).isFalse();
        assertThat(http.send("GET", tables(closed) + "/t").status()).isEqualTo(200);
        assertThat(http.send("GET", tables(own) + "/t").status()).isEqualTo(403);
        assertThat(tarn.api().call("GET", "/catalog-clients", null).toString())
                .contains(client.name())
                .doesNotContain(client.secret());
        assertThat(tarn.log()).doesNotContain(client.secret());
        assertThat(new RawHttp(tarn.url(), client.secret())
                        .send("GET", "/api/v1/jobs")
                        .status())
                .isEqualTo(401);
        assertThatThrownBy(() -> tarn.api().put("catalog-clients", "bad", Map.of("read", List.of("a.*"))))
                .hasMessageContaining("is not a namespace");
    }

    @Test
    void aNewSecretEndsTheOldOneAndItsTokens() {
        var withToken = new RawHttp(tarn.catalogUrl(), client.accessToken());
        assertThat(withToken.send("GET", "/v1/config").status()).isEqualTo(200);

        var secret = tarn.api()
                .call("POST", "/catalog-clients/" + client.name() + "/rotate", null)
                .get("secret")
                .asText();

        assertError(withToken.send("GET", "/v1/config"), 401, "NotAuthorizedException");
        assertError(http.send("GET", "/v1/config"), 401, "NotAuthorizedException");
        assertThat(new NamedClient(tarn, client.name(), secret).askForToken().status())
                .isEqualTo(200);
    }

    @Test
    void theTokenEndpointRefusesInOAuthsTerms() {
        var stranger = new RawHttp(tarn.catalogUrl(), null);
        var basic =
                "Basic " + Base64.getEncoder().encodeToString((client.name() + ":" + client.secret()).getBytes(UTF_8));
        var laterExpiry = client.accessToken().replaceFirst(":", ":1");

        assertThat(stranger.send("POST", "/v1/oauth/tokens", "grant_type=client_credentials", "Authorization", basic)
                        .status())
                .isEqualTo(200);
        assertThat(Stream.of(
                        new NamedClient(tarn, client.name(), "wrong").askForToken(),
                        new NamedClient(tarn, "other", client.secret()).askForToken(),
                        stranger.send("POST", "/v1/oauth/tokens", "grant_type=password"),
                        stranger.send("POST", "/v1/oauth/tokens", "no form")))
                .map(reply -> reply.status() + " " + reply.json().get("error").asText())
                .containsExactly(
                        "401 invalid_client",
                        "401 invalid_client",
                        "400 unsupported_grant_type",
                        "400 invalid_request");
        assertThat(stranger.send("POST", "/v1/oauth/tokens", "a".repeat(10_000)).status())
                .isEqualTo(413);
        assertError(
                new RawHttp(tarn.catalogUrl(), laterExpiry).send("GET", "/v1/config"), 401, "NotAuthorizedException");
    }

    private static RawHttp.Reply register(RawHttp as, String namespace, JsonNode table) {
        return as.send(
                "POST",
                "/v1/namespaces/" + namespace + "/register",
                "{'name': 'taken', 'metadata-location': '%s'}"
                        .formatted(table.get("metadata-location").asText()));
    }

    private static String tables(String namespace) {
        return "/v1/namespaces/" + namespace + "/tables";
    }
}
