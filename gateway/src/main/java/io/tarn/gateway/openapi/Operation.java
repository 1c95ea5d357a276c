package io.tarn.gateway.openapi;

import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of the API. Requests are checked against this, and the OpenAPI document is written from it.
 *
 * @param path from the root, with {@code :name} for a parameter
 * @param replies several if the reply depends on a connection's type
 */
public record Operation(
        HttpMethod method,
        String path,
        String summary,
        Access access,
        List<Parameter> parameters,
        @Nullable Body body,
        List<Reply> replies) {
    public enum Access {
        /** Needs no login. */
        OPEN,
        /** Changes nothing, so viewers may. */
        READ,
        /** Changes nothing, but is for admins only. */
        ADMIN_READ,
        /** For admins only, and audited. */
        CHANGE
    }

    public record Body(Class<?> type, boolean required) {}

    public record Reply(Form form, Class<?> type) {}

    public enum Form {
        NOTHING,
        ONE,
        PAGE,
        /** A query's result, in the format that the request names. */
        ANY_FORMAT,
        TEXT
    }

    /** The same call, as another type of connection answers it. */
    public Operation or(Operation other) {
        return new Operation(
                method,
                path,
                summary.equals(other.summary) ? summary : summary + " " + other.summary,
                access,
                Stream.concat(parameters.stream(), other.parameters.stream())
                        .distinct()
                        .toList(),
                body,
                Stream.concat(replies.stream(), other.replies.stream())
                        .distinct()
                        .toList());
    }
}
