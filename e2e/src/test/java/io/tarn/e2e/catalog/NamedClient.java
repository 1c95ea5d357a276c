package io.tarn.e2e.catalog;

import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.util.List;
import java.util.Map;

/** A client of a Tarn's catalog, made through the API. */
record NamedClient(TarnProcess tarn, String name, String secret) {
    static NamedClient create(TarnProcess tarn, List<String> read, List<String> write) {
        var name = Rig.newName("client");
        var made = tarn.api().put("catalog-clients", name, Map.of("read", read, "write", write));
        return new NamedClient(tarn, name, made.get("secret").asText());
    }

    /** With the secret as a bearer token. */
    RawHttp http() {
        return new RawHttp(tarn.catalogUrl(), secret);
    }

    RawHttp.Reply askForToken() {
        return new RawHttp(tarn.catalogUrl(), null)
                .send(
                        "POST",
                        "/v1/oauth/tokens",
                        "grant_type=client_credentials&client_id=" + name + "&client_secret=" + secret);
    }

    String accessToken() {
        return askForToken().json().get("access_token").asText();
    }

    /** As docs/engines.md has them. */
    Map<String, String> oauthProperties() {
        return Map.of(
                "uri",
                tarn.catalogUrl(),
                "oauth2-server-uri",
                tarn.catalogUrl() + "/v1/oauth/tokens",
                "credential",
                name + ":" + secret,
                "header.X-Iceberg-Access-Delegation",
                "vended-credentials");
    }
}
