package io.tarn.gateway;

import io.vertx.core.http.HttpMethod;

/** Where calls are registered. Unless a route names its access, viewers may GET, and all else takes an admin and is audited. */
interface Routes {
    Registration route(HttpMethod method, String path, String summary);

    default Registration get(String path, String summary) {
        return route(HttpMethod.GET, path, summary);
    }

    default Registration put(String path, String summary) {
        return route(HttpMethod.PUT, path, summary);
    }

    default Registration post(String path, String summary) {
        return route(HttpMethod.POST, path, summary);
    }

    default Registration delete(String path, String summary) {
        return route(HttpMethod.DELETE, path, summary);
    }
}
