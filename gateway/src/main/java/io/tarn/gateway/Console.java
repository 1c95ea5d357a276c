package io.tarn.gateway;

import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.StaticHandler;

/** Serves the web console's files. They hold no data, so they need no login. */
final class Console {
    /** The libraries set styles from their scripts. Nothing may come from another site, or frame this one. */
    private static final String POLICY =
            "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'";

    private Console() {}

    static void register(Router router) {
        var files = StaticHandler.create("io/tarn/console").setCachingEnabled(false);
        router.get("/").handler(http -> describe(http, "no-cache")).handler(files);
        router.getWithRegex("/assets/[\\w-]+\\.\\w+")
                .handler(http -> describe(http, "max-age=31536000, immutable"))
                .handler(files);
    }

    /** Sets the headers of a page or one of its files, and passes the request on. */
    static void describe(RoutingContext http, String caching) {
        http.response()
                .putHeader(HttpHeaders.CACHE_CONTROL, caching)
                .putHeader("Content-Security-Policy", POLICY)
                .putHeader("X-Content-Type-Options", "nosniff");
        http.next();
    }
}
