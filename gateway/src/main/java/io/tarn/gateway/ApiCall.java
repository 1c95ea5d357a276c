package io.tarn.gateway;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.problem.TarnException;
import io.tarn.gateway.access.Caller;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request to the API. */
final class ApiCall {
    static final String CALLER = "caller";
    private static final int USUAL_LIMIT = 100;
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,99}");

    private final RoutingContext http;
    private @Nullable Object understoodBody;

    ApiCall(RoutingContext http) {
        this.http = http;
    }

    /** The resource's name, from the path's {@code :name}. */
    String name() {
        return checkedName(path("name"));
    }

    Caller caller() {
        return requireNonNull(http.get(CALLER));
    }

    HttpServerRequest request() {
        return http.request();
    }

    static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    static String checkedName(String name) {
        if (!isName(name)) {
            throw TarnException.invalid(
                    "'%.120s' is not a valid name. Use 1 to 100 letters, digits, '_' and '-', and do not start with '-'."
                            .formatted(name));
        }
        return name;
    }

    String path(String parameter) {
        return http.pathParam(parameter);
    }

    Optional<String> query(String parameter) {
        return Optional.ofNullable(http.queryParams().get(parameter));
    }

    boolean flag(String parameter) {
        var value = query(parameter).orElse("false");
        if (!value.matches("true|false")) {
            throw TarnException.invalid(
                    "the parameter '%s' has a value that does not fit. Give true or false.".formatted(parameter));
        }
        return value.equals("true");
    }

    long number(String parameter, long otherwise) {
        var value = query(parameter);
        if (value.isPresent() && !value.get().matches("[1-9]\\d{0,17}")) {
            throw TarnException.invalid(
                    "the parameter '%s' is not a positive number. Give one, or leave it out.".formatted(parameter));
        }
        return value.map(Long::parseLong).orElse(otherwise);
    }

    /** How many entries of a list the caller wants. */
    int limit(int most) {
        return (int) Math.min(most, number("limit", USUAL_LIMIT));
    }

    <T> T body(Class<T> type) {
        return optionalBody(type)
                .orElseThrow(() -> TarnException.invalid("the request has no body. Send a JSON object."));
    }

    <T> Optional<T> optionalBody(Class<T> type) {
        if (http.body().isEmpty()) {
            return Optional.empty();
        }
        var body = Bodies.read(http.body().buffer().getBytes(), type);
        understoodBody = body;
        return Optional.of(body);
    }

    /** The body as the handler read it, in which secrets are known as such. */
    @Nullable
    Object understoodBody() {
        return understoodBody instanceof JsonNode ? null : understoodBody;
    }
}
