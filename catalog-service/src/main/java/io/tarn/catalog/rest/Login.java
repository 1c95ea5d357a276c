package io.tarn.catalog.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarn.catalog.access.Caller;
import io.tarn.catalog.access.Tokens;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.HttpPort;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.rest.RESTUtil;

/** Finds out who calls, and serves OAuth2's client credentials flow. */
final class Login {
    static final String CALLER = "caller";

    private static final Pattern BASIC = Pattern.compile("(?i)Basic +(\\S+)");
    private static final String CLIENT_CREDENTIALS = "client_credentials";
    /** Iceberg's Java client renews its token with this one. It too needs the client's secret here. */
    private static final String EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";

    private final Tokens tokens;

    Login(Tokens tokens) {
        this.tokens = tokens;
    }

    /** Comes before the body is read, so a stranger's is never held. */
    void authenticate(RoutingContext http) {
        var token = HttpPort.bearer(http.request());
        var own = token.flatMap(tokens::ownHolderOf);
        if (token.isEmpty() || own.isPresent()) {
            admit(http, own);
            return;
        }
        http.request().pause();
        var eventLoop = http.vertx().getOrCreateContext();
        Blocking.supply(() -> token.flatMap(tokens::clientHolding))
                .onComplete(found -> eventLoop.runOnContext(_ -> {
                    http.request().resume();
                    if (found.succeeded()) {
                        admit(http, found.result());
                    } else {
                        http.fail(found.cause());
                    }
                }));
    }

    Reply issueToken(RoutingContext http) {
        http.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
        try {
            var form = RESTUtil.decodeFormData(requireNonNullElse(http.body().asString(), ""));
            if (!List.of(CLIENT_CREDENTIALS, EXCHANGE).contains(form.getOrDefault("grant_type", ""))) {
                return refusal(400, "unsupported_grant_type", "Send grant_type=client_credentials.");
            }
            var login = credentials(http.request(), form);
            int colon = login.indexOf(':');
            return tokens.issue(login.substring(0, Math.max(colon, 0)), login.substring(colon + 1))
                    .map(Login::grant)
                    .orElseGet(() ->
                            refusal(401, "invalid_client", "The client's name or secret is wrong, or it was revoked."));
        } catch (IllegalArgumentException _) {
            return refusal(
                    400, "invalid_request", "Send a URL-encoded form with grant_type, client_id and client_secret.");
        }
    }

    private static void admit(RoutingContext http, Optional<Caller> caller) {
        if (caller.isPresent()) {
            http.put(CALLER, caller.get()).next();
        } else {
            http.response().putHeader("WWW-Authenticate", "Bearer");
            http.fail(
                    new TarnException(
                            ErrorCode.UNAUTHORIZED,
                            "the token is missing, wrong, expired or revoked. Send Tarn's token or a client's as a bearer token."));
        }
    }

    /** The client's name and secret, with a colon between them. */
    private static String credentials(HttpServerRequest request, Map<String, String> form) {
        var basic = BASIC.matcher(requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), ""));
        return basic.matches()
                ? new String(Base64.getDecoder().decode(basic.group(1)), UTF_8)
                : form.getOrDefault("client_id", "") + ":" + form.getOrDefault("client_secret", "");
    }

    private static Reply grant(String token) {
        return Reply.of(Map.of(
                "access_token",
                token,
                "token_type",
                "bearer",
                "issued_token_type",
                "urn:ietf:params:oauth:token-type:access_token",
                "expires_in",
                Tokens.LIFETIME.toSeconds()));
    }

    private static Reply refusal(int status, String error, String description) {
        return Reply.of(status, Map.of("error", error, "error_description", description));
    }
}
