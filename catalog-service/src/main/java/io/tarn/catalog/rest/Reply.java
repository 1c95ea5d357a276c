package io.tarn.catalog.rest;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** An answer, ready to be sent. */
record Reply(int status, @Nullable Buffer body, @Nullable String etag) {
    static final Reply EMPTY = new Reply(204, null, null);

    static Reply of(Object body) {
        return of(200, body);
    }

    static Reply of(int status, Object body) {
        return new Reply(status, Buffer.buffer(json(body)), null);
    }

    static byte[] json(Object value) {
        try {
            return RestCall.MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    void sendTo(HttpServerResponse response) {
        response.setStatusCode(status);
        if (etag != null) {
            response.putHeader(HttpHeaders.ETAG, etag);
        }
        if (body == null) {
            response.end();
        } else {
            response.putHeader(HttpHeaders.CONTENT_TYPE, "application/json").end(body);
        }
    }
}
