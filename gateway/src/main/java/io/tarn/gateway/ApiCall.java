package io.tarn.gateway;

import io.tarn.common.problem.TarnException;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.regex.Pattern;

/** One request to the API. */
final class ApiCall {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,99}");

    private final RoutingContext http;

    ApiCall(RoutingContext http) {
        this.http = http;
    }

    /** The resource's name, from the path's {@code :name}. */
    String name() {
        return checkedName(path("name"));
    }

    static String checkedName(String name) {
        if (!NAME.matcher(name).matches()) {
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

    <T> T body(Class<T> type) {
        return optionalBody(type)
                .orElseThrow(() -> TarnException.invalid("the request has no body. Send a JSON object."));
    }

    <T> Optional<T> optionalBody(Class<T> type) {
        return http.body().isEmpty()
                ? Optional.empty()
                : Optional.of(Bodies.read(http.body().buffer().getBytes(), type));
    }
}
