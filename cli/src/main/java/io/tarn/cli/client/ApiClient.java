package io.tarn.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.job.JobStatus;
import io.tarn.common.job.Verification;
import io.tarn.common.json.Json;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.query.LayerStatus;
import io.tarn.common.query.UsedSnapshot;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Calls Tarn's API. A refusal is thrown as the {@link TarnException} that the server raised. */
public final class ApiClient {
    static final ObjectReader READER = Json.MAPPER
            .reader()
            .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES);

    private final Transport transport;

    public record Job(String name, JsonNode definition, JobStatus status) {}

    public record Layer(String name, JsonNode definition, LayerStatus status) {}

    public record Load(String name, LoadSpec definition, LoadStatus status) {}

    public record Page(JsonNode entries, boolean moreFollow) {}

    public record Column(String name, String type) {}

    /** @param snapshots what each {@code AS OF} of the query was answered from */
    public record Rows(
            List<Column> columns, List<List<JsonNode>> rows, List<UsedSnapshot> snapshots, List<String> warnings) {
        public Rows {
            warnings = requireNonNullElse(warnings, List.of());
            snapshots = requireNonNullElse(snapshots, List.of());
        }

        /** Every value as text, with {@code NULL} for null. */
        public List<List<String>> text() {
            return rows.stream()
                    .map(row -> row.stream().map(Rows::text).toList())
                    .toList();
        }

        static String text(JsonNode value) {
            if (value.isBigDecimal()) {
                return value.decimalValue().toPlainString();
            }
            return value.isNull() ? "NULL" : value.isValueNode() ? value.asText() : value.toString();
        }
    }

    public ApiClient(String url, String token) {
        this(url, token, null);
    }

    /** @param trusted PEM certificates to trust instead of the JVM's */
    public ApiClient(String url, String token, @Nullable Path trusted) {
        transport = new Transport(url.replaceAll("/+$", ""), token, trusted == null ? null : new Trust(trusted));
    }

    public String url() {
        return transport.url();
    }

    /** @param kind such as {@code jobs} */
    public JsonNode put(String kind, String name, Object definition) {
        return call("PUT", path(kind, name), definition);
    }

    public void delete(String kind, String name) {
        call("DELETE", path(kind, name), null);
    }

    public List<Job> jobs() {
        return List.of(as(Job[].class, call("GET", "/jobs", null)));
    }

    public JobStatus status(String job) {
        return as(Job.class, call("GET", path("jobs", job), null)).status();
    }

    public JobStatus sync(String job) {
        return as(JobStatus.class, post(job, "/sync"));
    }

    public JobStatus pause(String job) {
        return as(JobStatus.class, post(job, "/pause"));
    }

    public JobStatus resume(String job) {
        return as(JobStatus.class, post(job, "/resume"));
    }

    public JobStatus reload(String job, String table) {
        return as(JobStatus.class, post(job, path("tables", table) + "/reload"));
    }

    public Verification verify(String job, boolean repair) {
        return as(Verification.class, post(job, "/verify?repair=" + repair));
    }

    public List<Layer> layers() {
        return List.of(as(Layer[].class, call("GET", "/layers", null)));
    }

    public List<Load> loads() {
        return List.of(as(Load[].class, call("GET", "/loads", null)));
    }

    public Layer layer(String name) {
        return as(Layer.class, call("GET", path("layers", name), null));
    }

    public LayerStatus refresh(String layer, boolean full) {
        return as(LayerStatus.class, call("POST", path("layers", layer) + "/refresh?full=" + full, null));
    }

    public Rows rollup(String layer, List<String> by) {
        return as(Rows.class, call("GET", path("layers", layer) + "/rollup?by=" + encoded(String.join(",", by)), null));
    }

    List<LayerEndpoints.Question> questions(String layer) {
        return List.of(as(LayerEndpoints.Question[].class, call("GET", path("layers", layer) + "/questions", null)));
    }

    public Rows sql(String sql) {
        return as(Rows.class, call("POST", "/sql", Map.of("sql", sql)));
    }

    /** @param path below {@code /api/v1} */
    public JsonNode call(String method, String path, @Nullable Object body) {
        return transport.exchange(method, path, body, (reply, _) -> READER.readTree(reply));
    }

    public Page page(String path) {
        return transport.exchange(
                "GET",
                path,
                null,
                (reply, http) -> new Page(READER.readTree(reply), http.getHeaderField("Link") != null));
    }

    /** Empty if there is nothing at the path. */
    public Optional<JsonNode> find(String path) {
        try {
            return Optional.of(call("GET", path, null));
        } catch (TarnException refused) {
            if (refused.code() != ErrorCode.NOT_FOUND) {
                throw refused;
            }
            return Optional.empty();
        }
    }

    /**
     * Passes the reply on as it arrives, and fails if it is cut short.
     *
     * @return the warnings of a query
     */
    public List<String> download(String method, String path, @Nullable Object body, OutputStream out) {
        return transport.exchange(method, path, body, (reply, http) -> {
            try {
                reply.transferTo(out);
            } catch (IOException e) {
                throw new TarnException(
                        ErrorCode.UNAVAILABLE,
                        "the reply is cut short. If the query failed, its last line says why.",
                        e);
            }
            return List.of(Json.read(requireNonNullElse(http.getHeaderField("Tarn-Warnings"), "[]"), String[].class));
        });
    }

    private JsonNode post(String job, String action) {
        return call("POST", path("jobs", job) + action, null);
    }

    public static String path(String kind, String name) {
        return "/" + kind + "/" + encoded(name);
    }

    public static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public static <T> T as(Class<T> type, JsonNode reply) {
        try {
            return READER.treeToValue(reply, type);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
