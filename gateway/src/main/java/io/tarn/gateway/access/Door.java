package io.tarn.gateway.access;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.HttpPort;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.service.Settings;
import io.vertx.core.Future;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.CookieSameSite;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.Optional;
import java.util.regex.Pattern;

/** Tells from a request's headers who sent it. */
public final class Door {
    private static final String COOKIE = "tarn_session";
    private static final Pattern ADDRESS = Pattern.compile("[0-9A-Fa-f.:]{2,45}");

    private final Settings settings;
    private final Sessions sessions;
    private final Tokens tokens;

    public Door(ServiceContext services) {
        settings = services.settings();
        sessions = new Sessions(services.database());
        tokens = new Tokens(services.database());
    }

    /** Only the admin's token is known without a wait for PostgreSQL. */
    public Future<Caller> identify(HttpServerRequest request) {
        if (HttpPort.bears(request, settings.token())) {
            return Future.succeededFuture(Caller.OWNER);
        }
        var bearer = HttpPort.bearer(request);
        if (bearer.isPresent()) {
            return Blocking.supply(() -> tokens.find(bearer.get()).orElseThrow(Door::noToken));
        }
        var session = session(request).orElseThrow(Door::noToken);
        requireOwnPage(request);
        return Blocking.supply(() -> sessions.find(session)
                .orElseThrow(() -> new TarnException(ErrorCode.UNAUTHORIZED, "the session has ended. Log in again.")));
    }

    /**
     * A browser adds the cookie to requests of other pages too, such as those on another port of the same host. It
     * lets them set no header of their own, since Tarn allows no other origin.
     */
    public static void requireOwnPage(HttpServerRequest request) {
        var site = requireNonNullElse(request.getHeader("Sec-Fetch-Site"), "none");
        if (!site.matches("same-origin|none")
                || (!request.method().equals(HttpMethod.GET) && request.getHeader("X-Requested-With") == null)) {
            throw new TarnException(
                    ErrorCode.FORBIDDEN,
                    "the request may come from another site. Send it from Tarn's own pages with the header 'X-Requested-With', or use a token.");
        }
    }

    public static Optional<String> session(HttpServerRequest request) {
        return Optional.ofNullable(request.getCookie(COOKIE)).map(Cookie::getValue);
    }

    /** @param secret empty to take the cookie away */
    public void setCookie(HttpServerRequest request, String secret) {
        var cookie = Cookie.cookie(COOKIE, secret)
                .setPath("/api/v1")
                .setMaxAge(secret.isEmpty() ? 0 : Sessions.LIFE.toSeconds())
                .setHttpOnly(true)
                .setSameSite(CookieSameSite.STRICT)
                .setSecure(request.isSSL()
                        || forwarded(request, "X-Forwarded-Proto").equals("https"));
        request.response().putHeader(HttpHeaders.SET_COOKIE, cookie.encode());
    }

    public String address(HttpServerRequest request) {
        var forwarded = forwarded(request, "X-Forwarded-For");
        return ADDRESS.matcher(forwarded).matches()
                ? forwarded
                : request.remoteAddress().hostAddress();
    }

    /** The last value is the proxy's own. A client can write those before it. */
    private String forwarded(HttpServerRequest request, String header) {
        var values =
                settings.web().trustProxy() ? String.join(",", request.headers().getAll(header)) : "";
        return values.substring(values.lastIndexOf(',') + 1).strip();
    }

    private static TarnException noToken() {
        return new TarnException(
                ErrorCode.UNAUTHORIZED,
                "the token is missing or wrong. Log in, or send the header 'Authorization: Bearer' with a token.");
    }
}
