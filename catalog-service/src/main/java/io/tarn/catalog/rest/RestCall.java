package io.tarn.catalog.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.tarn.catalog.store.Names;
import io.tarn.catalog.store.Page;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.TarnException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTSerializers;
import org.jspecify.annotations.Nullable;

/** One request to the REST catalog, read and answered in the spec's terms. */
final class RestCall {
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
            .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    static {
        RESTSerializers.registerAll(MAPPER);
    }

    private final RoutingContext http;

    RestCall(RoutingContext http) {
        this.http = http;
    }

    Namespace namespace() {
        return Names.namespace(http.pathParam("namespace"));
    }

    TableIdentifier table() {
        return TableIdentifier.of(namespace(), http.pathParam("table"));
    }

    /** Empty if it is not given. */
    String query(String name) {
        return requireNonNullElse(http.queryParams().get(name), "");
    }

    /** The spec wants everything at once unless the client sends a {@code pageToken}, if only an empty one. */
    Page page() {
        if (!http.queryParams().contains("pageToken") || query("pageSize").isEmpty()) {
            return new Page(after(), Page.ALL.size());
        }
        if (!query("pageSize").matches("[1-9]\\d{0,9}")) {
            throw TarnException.invalid("pageSize is not a positive number. Give one, or leave it out.");
        }
        return new Page(after(), Long.parseLong(query("pageSize")));
    }

    /** The token of the page after these names, if there may be one. */
    @Nullable
    String nextPageToken(List<String> names) {
        return names.size() < page().size()
                ? null
                : HexFormat.of().formatHex(names.getLast().getBytes(UTF_8));
    }

    <T extends RESTRequest> T body(Class<T> type) {
        try {
            var text = requireNonNullElse(http.body().asString(), "").stripLeading();
            if (!text.startsWith("{")) {
                throw TarnException.invalid(
                        "the body is not a JSON object. Send a %s.".formatted(type.getSimpleName()));
            }
            var request = MAPPER.readValue(text, type);
            request.validate();
            return request;
        } catch (JsonProcessingException e) {
            throw TarnException.invalid(
                    "the body is not a %s: %s".formatted(type.getSimpleName(), e.getOriginalMessage()));
        } catch (NullPointerException | IllegalStateException e) {
            // Iceberg's parsers report some missing fields in these ways.
            throw TarnException.invalid("the body is not a %s: %s".formatted(type.getSimpleName(), e.getMessage()));
        }
    }

    void reply(int status, Object body) {
        if (body == Nothing.NOTHING) {
            http.response().setStatusCode(204).end();
            return;
        }
        try {
            http.response()
                    .setStatusCode(status)
                    .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
                    .end(Buffer.buffer(MAPPER.writeValueAsBytes(body)));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String after() {
        if (!query("pageToken").matches("(?:(?!00)\\p{XDigit}{2})*+")) {
            throw TarnException.invalid("pageToken is not one that this catalog gave. Start again with an empty one.");
        }
        return new String(HexFormat.of().parseHex(query("pageToken")), UTF_8);
    }
}
