package io.tarn.gateway.openapi;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.json.Json;
import io.tarn.common.query.SqlRequest;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The OpenAPI 3.1 document of some operations. */
public final class Document {
    private static final String JSON = "application/json";
    private static final Pattern PATH_PARAMETER = Pattern.compile(":(\\w+)");

    private final Schemas schemas;
    private final Class<?> problem;

    private Document(List<Operation> operations, Class<?> problem) {
        this.problem = problem;
        schemas = new Schemas(operations.stream()
                .flatMap(operation -> Stream.ofNullable(operation.body()))
                .<Class<?>>map(Operation.Body::type)
                .toList());
    }

    /** @param problem the reply of every failure */
    public static JsonNode of(List<Operation> operations, Class<?> problem) {
        return new Document(operations, problem).write(operations);
    }

    private JsonNode write(List<Operation> operations) {
        var document = Json.MAPPER.createObjectNode().put("openapi", "3.1.0");
        document.putObject("info")
                .put("title", "Tarn")
                .put("version", "1")
                .put(
                        "description",
                        "Keeps an exact, seconds-fresh copy of MySQL in Apache Iceberg. Fields without a value are left out.");
        document.putArray("security").addObject().putArray("token");
        document.withArrayProperty("security").addObject().putArray("session");
        var paths = document.putObject("paths");
        for (Operation operation : operations) {
            describe(
                    operation,
                    paths.withObjectProperty(
                                    PATH_PARAMETER.matcher(operation.path()).replaceAll("{$1}"))
                            .putObject(operation.method().name().toLowerCase(Locale.ROOT)));
        }
        var components = document.putObject("components");
        var logins = components.putObject("securitySchemes");
        logins.putObject("token").put("type", "http").put("scheme", "bearer");
        logins.putObject("session")
                .put("type", "apiKey")
                .put("in", "cookie")
                .put("name", "tarn_session")
                .put("description", "From a login. Calls other than GET also need the header X-Requested-With.");
        var failure = components
                .putObject("responses")
                .putObject("Problem")
                .put("description", "The thing, the cause and the remedy.");
        content(failure, "application/problem+json", schemas.reference(problem));
        components.set("schemas", schemas.components());
        return document;
    }

    private void describe(Operation operation, ObjectNode entry) {
        var words = List.of(operation.path().replaceFirst("^(/api/v1)?/", "").split("/"));
        entry.put("operationId", identifier(operation, words)).put("summary", operation.summary());
        entry.putArray("tags").add(words.getFirst());
        entry.put(
                "description",
                switch (operation.access()) {
                    case OPEN -> "Needs no login.";
                    case READ -> "Viewers may.";
                    case ADMIN_READ -> "For admins.";
                    case CHANGE -> "For admins, and audited.";
                });
        if (operation.access() == Operation.Access.OPEN) {
            entry.putArray("security");
        }
        PATH_PARAMETER
                .matcher(operation.path())
                .results()
                .forEach(name -> entry.withArrayProperty("parameters")
                        .addObject()
                        .put("name", name.group(1))
                        .put("in", "path")
                        .put("required", true)
                        .putObject("schema")
                        .put("type", "string"));
        operation
                .parameters()
                .forEach(parameter -> describe(
                        parameter, entry.withArrayProperty("parameters").addObject()));
        var body = operation.body();
        if (body != null) {
            content(
                    entry.putObject("requestBody").put("required", body.required()),
                    JSON,
                    schemas.reference(body.type()));
        }
        var responses = entry.putObject("responses");
        describe(operation.replies(), responses);
        responses.putObject("default").put("$ref", "#/components/responses/Problem");
    }

    private static void describe(Parameter parameter, ObjectNode entry) {
        var schema = entry.put("name", parameter.name())
                .put("in", "query")
                .put("description", parameter.description())
                .putObject("schema");
        switch (parameter.type()) {
            case FLAG -> schema.put("type", "boolean").put("default", false);
            case POSITIVE_NUMBER -> schema.put("type", "integer").put("minimum", 1);
            case TEXT -> schema.put("type", "string");
        }
    }

    private void describe(List<Operation.Reply> replies, ObjectNode responses) {
        var form = replies.getFirst().form();
        if (form == Operation.Form.NOTHING) {
            responses.putObject("204").put("description", "Done.");
            return;
        }
        var response = responses.putObject("200").put("description", "Done.");
        var choices = replies.stream().map(this::schema).toList();
        content(
                response,
                form == Operation.Form.TEXT ? "text/plain" : JSON,
                choices.size() == 1
                        ? choices.getFirst()
                        : Json.MAPPER
                                .createObjectNode()
                                .set("anyOf", Json.MAPPER.createArrayNode().addAll(choices)));
        if (form == Operation.Form.PAGE) {
            response.putObject("headers")
                    .putObject("Link")
                    .put("description", "The next page, as rel=\"next\", if there is one.")
                    .putObject("schema")
                    .put("type", "string");
        }
        if (form == Operation.Form.ANY_FORMAT) {
            Stream.of(SqlRequest.Format.values())
                    .forEach(format -> response.withObjectProperty("content").withObjectProperty(format.contentType()));
        }
    }

    private ObjectNode schema(Operation.Reply reply) {
        var one = schemas.reference(reply.type());
        return reply.form() == Operation.Form.PAGE
                ? Json.MAPPER.createObjectNode().put("type", "array").set("items", one)
                : one;
    }

    private static void content(ObjectNode holder, String mediaType, JsonNode schema) {
        holder.withObjectProperty("content").putObject(mediaType).set("schema", schema);
    }

    /** Such as {@code postJobsByNameSync}. */
    private static String identifier(Operation operation, List<String> words) {
        return operation.method().name().toLowerCase(Locale.ROOT)
                + words.stream()
                        .flatMap(word -> Stream.of(word.replace(":", "by-").split("\\W")))
                        .map(word -> word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1))
                        .collect(joining());
    }
}
