package io.tarn.cli.client;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes login links. */
public final class Accounts {
    private final ApiClient api;

    public Accounts(ApiClient api) {
        this.api = api;
    }

    /** @param user null for the owner of the admin's token */
    public String loginLink(@Nullable String user) {
        return api.url()
                + api.call("POST", "/login-links", user == null ? Map.of() : Map.of("user", user))
                        .path("path")
                        .asText();
    }

    /** Holds a link only if a person sees it: output that goes elsewhere may end up in a log. */
    public String invitation() {
        return !Terminal.isPresent()
                ? "`tarn login` prints a link that logs a browser in."
                : "Log in with this link, which works once, for 15 minutes:\n  " + loginLink(null);
    }
}
