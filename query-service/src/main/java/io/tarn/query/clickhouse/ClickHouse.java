package io.tarn.query.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** ClickHouse's HTTP interface. Calls wait, and interrupting a virtual thread that waits cancels its query. */
public final class ClickHouse {
    /** What every query needs to be right. Where the default gives a wrong answer, it does so silently. */
    public static final Map<String, String> EXACT = Map.of(
            "session_timezone", "UTC",
            "enable_extended_results_for_datetime_functions", "1",
            "date_time_overflow_behavior", "throw",
            // These three answer from counts and marks that know nothing of delete files.
            "optimize_trivial_count_query", "0",
            "use_cache_for_count_from_files", "0",
            "use_query_condition_cache", "0");

    public static final int LONGEST_STATEMENT = 64 << 20;

    private static final int CONNECT_MILLIS = 10_000;
    private static final int CHUNK_BYTES = 128 << 10;

    private final ClickHouseSettings settings;
    private final @Nullable String database;
    private final @Nullable SSLSocketFactory tls;
    private final Duration longestSilence;
    private volatile Failures failures;

    /** Writes the data of an insert. */
    public interface Data {
        void writeTo(OutputStream out) throws IOException;
    }

    public ClickHouse(ClickHouseSettings settings) {
        this(settings, null, null);
    }

    /** @param database where tables are looked for that are named without one */
    ClickHouse(ClickHouseSettings settings, @Nullable String database, @Nullable SSLSocketFactory tls) {
        this(settings, database, tls, Duration.ZERO);
    }

    private ClickHouse(
            ClickHouseSettings settings,
            @Nullable String database,
            @Nullable SSLSocketFactory tls,
            Duration longestSilence) {
        this.longestSilence = longestSilence;
        this.settings = settings;
        this.database = database;
        this.tls = tls;
        failures = new Failures(List.of(settings.password()));
    }

    /** A client whose calls fail once the server has been silent for this long. The statement may still run to its end. */
    public ClickHouse waitingAtMost(Duration silence) {
        return new ClickHouse(settings, database, tls, silence);
    }

    /** The database that the connection's URL names. */
    public Optional<String> database() {
        return Optional.ofNullable(database);
    }

    /** @param secrets what ClickHouse is about to learn, and no message may show */
    public void hide(List<Secret> secrets) {
        failures = new Failures(
                Stream.concat(secrets.stream(), Stream.of(settings.password())).toList());
    }

    public void execute(String statement) {
        execute(statement, Map.of());
    }

    /** @return the rows written */
    public long execute(String statement, Map<String, String> options) {
        return finish(open(statement, options));
    }

    /**
     * Streams data to ClickHouse, which writes it before it answers. After a failure, any part of it may be there.
     *
     * @param statement an INSERT that ends in {@code FORMAT} and a format's name
     * @return the rows written
     */
    public long insert(String statement, Map<String, String> options, Data data) {
        var inserting = new HashMap<>(Map.of("async_insert", "0"));
        inserting.putAll(options);
        return finish(send(inserting, -1, out -> {
            out.write((statement + "\n").getBytes(UTF_8));
            data.writeTo(out);
        }));
    }

    private static long finish(Reply answer) {
        try (var reply = answer) {
            reply.transferTo(OutputStream.nullOutputStream());
            return reply.writtenRows();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** False if the user lacks part of a {@code GRANT ... ON ...}. A server that is too old to tell says yes. */
    public boolean mayHave(String grant) {
        // Not read-only, which would take the rights away.
        try (var reply = open("CHECK " + grant, Map.of("default_format", "TSV"))) {
            return reply.readAllBytes()[0] == '1';
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (TarnException refused) {
            if (Failures.is(refused, "SYNTAX_ERROR")) {
                return true;
            }
            throw refused;
        }
    }

    public List<JsonNode> rows(String query) {
        return rows(query, Map.of());
    }

    /** For small results. Each row is a JSON array. */
    public List<JsonNode> rows(String query, Map<String, String> options) {
        var reading = new HashMap<>(options);
        reading.put("readonly", "2");
        reading.put("default_format", "JSONCompactEachRow");
        try (var reply = open(query, reading);
                var parser = Json.MAPPER.createParser(reply.readAllBytes());
                MappingIterator<JsonNode> rows =
                        Json.MAPPER.readerFor(JsonNode.class).readValues(parser)) {
            return rows.readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @param options settings and query parameters */
    public Reply open(String statement, Map<String, String> options) {
        var bytes = statement.getBytes(UTF_8);
        if (bytes.length >= LONGEST_STATEMENT) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE, "the query and the system tables it reads exceed 64 MiB. Ask for less.");
        }
        return send(options, bytes.length, out -> out.write(bytes));
    }

    /** @param length negative if unknown */
    private Reply send(Map<String, String> options, int length, Data data) {
        try {
            var http = connect(options);
            // Either mode also stops the JDK from sending a statement twice.
            if (length < 0) {
                http.setChunkedStreamingMode(CHUNK_BYTES);
            } else {
                http.setFixedLengthStreamingMode(length);
            }
            var body = http.getOutputStream();
            try {
                data.writeTo(body);
            } catch (RuntimeException | IOException e) {
                // Closing the body would tell ClickHouse that the data is whole.
                http.disconnect();
                throw e;
            }
            body.close();
            if (http.getResponseCode() == HttpURLConnection.HTTP_OK) {
                return new Reply(http, failures);
            }
            try (var error = http.getErrorStream()) {
                throw failures.of(
                        error == null
                                ? "ClickHouse answered %s. Check its URL.".formatted(http.getResponseMessage())
                                : new String(error.readAllBytes(), UTF_8));
            }
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.CLICKHOUSE_ERROR,
                    "ClickHouse at %s:%d did not answer (%s). Check that it is running."
                            .formatted(settings.url().getHost(), settings.url().getPort(), e.getMessage()),
                    e);
        }
    }

    private HttpURLConnection connect(Map<String, String> options) throws IOException {
        var all = new HashMap<>(EXACT);
        all.put("max_query_size", Integer.toString(LONGEST_STATEMENT));
        all.put("http_write_exception_in_output_format", "0");
        all.put("cancel_http_readonly_queries_on_client_close", "1");
        database().ifPresent(name -> all.put("database", name));
        all.putAll(options);
        var query = all.entrySet().stream()
                .map(option ->
                        URLEncoder.encode(option.getKey(), UTF_8) + "=" + URLEncoder.encode(option.getValue(), UTF_8))
                .collect(joining("&", "/?", ""));
        var http = (HttpURLConnection) URI.create(settings.url().toString().replaceFirst("/+$", "") + query)
                .toURL()
                .openConnection();
        if (tls != null && http instanceof HttpsURLConnection https) {
            https.setSSLSocketFactory(tls);
        }
        var login = settings.user() + ":" + settings.password().clearText();
        http.setRequestProperty("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        http.setRequestProperty("Content-Type", "text/plain; charset=utf-8");
        http.setConnectTimeout(CONNECT_MILLIS);
        http.setReadTimeout(Math.toIntExact(longestSilence.toMillis()));
        http.setInstanceFollowRedirects(false);
        http.setDoOutput(true);
        return http;
    }
}
