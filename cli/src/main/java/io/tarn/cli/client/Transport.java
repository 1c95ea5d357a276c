package io.tarn.cli.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Arrays;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One HTTP exchange with the API, whose every failure says what to check. */
final class Transport {
    private static final int CONNECT_MILLIS = 10_000;

    private final String url;
    private final String token;
    private final @Nullable Trust trust;

    interface Receiver<T> {
        T read(InputStream reply, HttpURLConnection http) throws IOException;
    }

    Transport(String url, String token, @Nullable Trust trust) {
        this.url = url;
        this.token = token;
        this.trust = trust;
    }

    String url() {
        return url;
    }

    <T> T exchange(String method, String path, @Nullable Object body, Receiver<T> receiver) {
        try {
            var http = (HttpURLConnection)
                    URI.create(url + "/api/v1" + path).toURL().openConnection();
            if (trust != null && http instanceof HttpsURLConnection https) {
                trust.applyTo(https);
            }
            http.setConnectTimeout(CONNECT_MILLIS);
            http.setInstanceFollowRedirects(false);
            http.setRequestMethod(method);
            http.setRequestProperty("Authorization", "Bearer " + token);
            http.setRequestProperty("Accept", "application/json");
            if (body != null) {
                http.setDoOutput(true);
                http.setRequestProperty("Content-Type", "application/json");
                Json.MAPPER.writeValue(http.getOutputStream(), body);
            }
            int status = http.getResponseCode();
            try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
                InputStream reply = requireNonNullElse(in, InputStream.nullInputStream());
                if (status >= 300) {
                    throw refusal(status, ApiClient.READER.readTree(reply));
                }
                return receiver.read(reply, http);
            }
        } catch (JsonProcessingException e) {
            throw new TarnException(ErrorCode.UNAVAILABLE, url + " does not answer like Tarn. Check TARN_URL.", e);
        } catch (SSLException e) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE,
                    "TLS with %s failed (%s). Check TARN_URL, and set TARN_TLS_CA to the certificate to trust."
                            .formatted(url, e.getMessage()),
                    e);
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE,
                    "no answer from Tarn at %s (%s). Start it with `tarn serve`, or set TARN_URL."
                            .formatted(url, e.getMessage()),
                    e);
        }
    }

    private TarnException refusal(int status, JsonNode problem) {
        return new TarnException(
                code(problem.path("code").asText()),
                problem.path("detail").asText(url + " answered with HTTP status " + status));
    }

    static ErrorCode code(String name) {
        return Arrays.stream(ErrorCode.values())
                .filter(known -> known.name().equals(name))
                .findFirst()
                .orElse(ErrorCode.INTERNAL);
    }
}
