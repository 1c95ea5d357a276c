package io.tarn.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.TarnProcess;
import io.vertx.core.json.JsonObject;
import io.vertx.json.schema.Draft;
import io.vertx.json.schema.JsonSchema;
import io.vertx.json.schema.JsonSchemaOptions;
import io.vertx.json.schema.OutputFormat;
import io.vertx.json.schema.OutputUnit;
import io.vertx.json.schema.Validator;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;

/** Makes calls, and checks each request and reply against the OpenAPI document. */
final class Contract {
    private final RawHttp http;
    private final JsonNode document;
    private final Set<String> uncalled = new TreeSet<>();

    Contract(TarnProcess tarn) {
        http = new RawHttp(tarn.url(), tarn.token());
        document = http.send("GET", "/api/v1/openapi.json").json();
        document.get("paths")
                .forEachEntry(
                        (path, methods) -> methods.forEachEntry((method, _) -> uncalled.add(method + " " + path)));
    }

    Set<String> uncalled() {
        return uncalled;
    }

    /** @param call such as {@code GET /jobs} */
    JsonNode call(String call) {
        return call(call, "");
    }

    /** @param body JSON with single quotes */
    JsonNode call(String call, String body) {
        var reply = send(call, body);
        assertThat(reply.status()).as("%s: %s", call, reply.text()).isLessThan(300);
        if (!body.isEmpty()) {
            assertThat(fitsRequest(call, body)).as("the body of %s fits", call).isTrue();
        }
        return reply.contentType().equals("application/json") ? reply.json() : Json.MAPPER.nullNode();
    }

    RawHttp.Reply send(String call, String body) {
        var method = call.substring(0, call.indexOf(' '));
        var reply = http.send(method, path(call), body.replace('\'', '"'), "X-Requested-With", "test");
        var response = reply.status() < 300
                ? operation(call).at("/responses/" + reply.status())
                : document.at("/components/responses/Problem");
        assertThat(response.isObject())
                .as("%s may answer %d", call, reply.status())
                .isTrue();
        if (reply.contentType().endsWith("json")) {
            var result =
                    validate(response.path("content").path(reply.contentType()).get("schema"), reply.text());
            assertThat(result.getValid())
                    .as("%s: %s fits%n%s", call, reply.text(), result)
                    .isTrue();
        }
        return reply;
    }

    boolean fitsRequest(String call, String body) {
        return validate(operation(call).at("/requestBody/content/application~1json/schema"), body.replace('\'', '"'))
                .getValid();
    }

    private JsonNode operation(String call) {
        var method = call.substring(0, call.indexOf(' ')).toLowerCase(Locale.ROOT);
        var path = path(call).replaceFirst("\\?.*", "");
        var found = document.get("paths")
                .propertyStream()
                .filter(each -> path.matches(each.getKey().replaceAll("\\{\\w+}", "[^/]+"))
                        && each.getValue().has(method))
                .findFirst()
                .orElseThrow(() -> new AssertionError("the document lacks " + call));
        uncalled.remove(method + " " + found.getKey());
        return found.getValue().get(method);
    }

    private static String path(String call) {
        var path = call.substring(call.indexOf(' ') + 1);
        return path.matches("/(health|metrics).*") ? path : "/api/v1" + path;
    }

    private OutputUnit validate(JsonNode schema, String json) {
        var whole = Json.MAPPER.createObjectNode();
        whole.putArray("allOf").add(schema);
        whole.set("$defs", document.at("/components/schemas"));
        var options = new JsonSchemaOptions()
                .setDraft(Draft.DRAFT202012)
                .setBaseUri("app://tarn")
                .setOutputFormat(OutputFormat.Basic);
        return Validator.create(
                        JsonSchema.of(new JsonObject(whole.toString().replace("#/components/schemas/", "#/$defs/"))),
                        options)
                .validate(io.vertx.core.json.Json.decodeValue(json));
    }
}
