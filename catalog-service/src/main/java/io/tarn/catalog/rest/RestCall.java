package io.tarn.catalog.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hashing;
import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.tarn.catalog.access.Caller;
import io.tarn.catalog.store.Names;
import io.tarn.catalog.store.Page;
import io.tarn.catalog.store.Receipt;
import io.tarn.common.problem.TarnException;
import io.vertx.ext.web.RoutingContext;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTSerializers;
import org.jspecify.annotations.Nullable;

/** One request to the REST catalog, in the spec's terms. The names in its path come only with a check of the caller's rights. */
final class RestCall {
    /** Far below what Iceberg's readers take, so that nothing is stored that cannot be read back. */
    private static final int DEEPEST_NESTING = 200;
    /** Bounds the tree that a body becomes in memory. */
    private static final int MOST_TOKENS = 1_000_000;

    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(DEEPEST_NESTING)
                            .maxTokenCount(MOST_TOKENS)
                            .build())
                    .build())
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

    Caller caller() {
        return http.get(Login.CALLER);
    }

    Namespace visibleNamespace() {
        var namespace = namespace();
        caller().requireSight(namespace);
        return namespace;
    }

    Namespace namespaceToWrite() {
        var namespace = namespace();
        caller().requireWrite(namespace);
        return namespace;
    }

    TableIdentifier nameToRead() {
        var namespace = namespace();
        caller().requireRead(namespace);
        return name(namespace);
    }

    TableIdentifier nameToWrite() {
        return name(namespaceToWrite());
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
            var request = parse(type);
            request.validate();
            return request;
        } catch (NullPointerException | IllegalStateException e) {
            // Iceberg's parsers report some missing fields in these ways.
            throw notA(type, e.getMessage());
        }
    }

    boolean wantsOnlyRefs() {
        if (!query("snapshots").matches("(?i)|all|refs")) {
            throw TarnException.invalid("the parameter 'snapshots' has a value that does not fit. Give all or refs.");
        }
        return query("snapshots").equalsIgnoreCase("refs");
    }

    boolean wantsKeys() {
        return header("X-Iceberg-Access-Delegation").contains("vended-credentials");
    }

    /** Whether the client says that it has the reply with this tag. */
    boolean holds(String etag) {
        return header("If-None-Match").contains(etag);
    }

    /** Null without an {@code Idempotency-Key}. */
    @Nullable
    Receipt receipt() {
        var key = header("Idempotency-Key");
        if (!key.isEmpty() && !UUID_TEXT.matcher(key).matches()) {
            throw TarnException.invalid("the Idempotency-Key is not a UUID. Send a new one with each request.");
        }
        return key.isEmpty() ? null : new Receipt(UUID.fromString(key), caller().name(), hash());
    }

    /** Equal for a request and its repetition. */
    private long hash() {
        return Hashing.komihash5_0()
                .hashStream()
                .putString(http.request().method().name())
                .putString(http.request().uri())
                .putByteArray(
                        http.body().isEmpty()
                                ? new byte[0]
                                : http.body().buffer().getBytes())
                .getAsLong();
    }

    private Namespace namespace() {
        return Names.namespace(http.pathParam("namespace"));
    }

    /** That of the path, or else of the body that creates it. */
    private TableIdentifier name(Namespace namespace) {
        var name = http.pathParam("name");
        return TableIdentifier.of(
                namespace,
                name != null ? name : parse(JsonNode.class).path("name").asText());
    }

    private <T> T parse(Class<T> type) {
        try {
            var text = requireNonNullElse(http.body().asString(), "").stripLeading();
            if (!text.startsWith("{")) {
                throw TarnException.invalid(
                        "the body is not a JSON object. Send a %s.".formatted(type.getSimpleName()));
            }
            return MAPPER.readValue(text, type);
        } catch (JsonProcessingException e) {
            throw notA(type, e.getOriginalMessage());
        }
    }

    private String header(String name) {
        return String.join(",", http.request().headers().getAll(name));
    }

    private static TarnException notA(Class<?> type, @Nullable String why) {
        return TarnException.invalid("the body is not a %s: %s".formatted(type.getSimpleName(), why));
    }

    private String after() {
        if (!query("pageToken").matches("(?:(?!00)\\p{XDigit}{2})*+")) {
            throw TarnException.invalid("pageToken is not one that this catalog gave. Start again with an empty one.");
        }
        return new String(HexFormat.of().parseHex(query("pageToken")), UTF_8);
    }
}
