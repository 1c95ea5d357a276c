package io.tarn.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.problem.TarnException;
import io.tarn.gateway.access.Caller;
import io.tarn.gateway.openapi.Operation;
import io.tarn.gateway.openapi.Parameter;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request to the API. */
final class ApiCall {
    static final String CALLER = "caller";
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_-]{0,99}");

    private final RoutingContext http;
    private final Operation operation;
    private @Nullable Object understoodBody;

    ApiCall(RoutingContext http, Operation operation) {
        this.http = http;
        this.operation = operation;
    }

    /** Fails unless the parameters are as the operation says. Only a GET may have others: a misspelt one must not change what a change does. */
    ApiCall checked() {
        for (var parameter : operation.parameters()) {
            http.queryParams().getAll(parameter.name()).forEach(parameter::check);
        }
        for (var name : http.queryParams().names()) {
            if (!isDeclared(name) && !operation.method().equals(HttpMethod.GET)) {
                var known = operation.parameters().stream().map(Parameter::name).collect(joining(", "));
                throw TarnException.invalid("the parameter '%.60s' is unknown. %s"
                        .formatted(name, known.isEmpty() ? "Leave it out." : "Choose from: " + known + "."));
            }
        }
        return this;
    }

    boolean isDeclared(String parameter) {
        return operation.parameters().stream()
                .anyMatch(declared -> declared.name().equals(parameter));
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

    Optional<String> query(Parameter parameter) {
        requireDeclared(isDeclared(parameter.name()), parameter.name());
        return Optional.ofNullable(http.queryParams().get(parameter.name()));
    }

    boolean has(Parameter parameter) {
        return query(parameter).isPresent();
    }

    boolean flag(Parameter parameter) {
        return query(parameter).map(Boolean::parseBoolean).orElse(false);
    }

    long number(Parameter parameter, long otherwise) {
        return query(parameter).map(Long::parseLong).orElse(otherwise);
    }

    /** How many entries the caller wants. */
    int limit(int most, int usual) {
        return (int) Math.min(most, number(Page.OF_ALL, usual));
    }

    <T> T body(Class<T> type) {
        return optionalBody(type)
                .orElseThrow(() -> TarnException.invalid("the request has no body. Send a JSON object."));
    }

    <T> Optional<T> optionalBody(Class<T> type) {
        requireDeclared(operation.body() != null && operation.body().type() == type, type.getSimpleName());
        if (http.body().isEmpty()) {
            return Optional.empty();
        }
        var body = Bodies.read(http.body().buffer().getBytes(), type);
        understoodBody = body;
        return Optional.of(body);
    }

    /** A handler can read only what the document says that its route takes. */
    private void requireDeclared(boolean declared, String what) {
        if (!declared) {
            throw new IllegalStateException(operation.path() + " does not declare " + what);
        }
    }

    /** The body as the handler read it, in which secrets are known as such. */
    @Nullable
    Object understoodBody() {
        return understoodBody instanceof JsonNode ? null : understoodBody;
    }
}
