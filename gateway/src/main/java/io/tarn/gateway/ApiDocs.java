package io.tarn.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.gateway.openapi.Document;
import io.tarn.gateway.openapi.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Serves the OpenAPI document, and a page that shows it. Neither holds data, so they need no login. */
final class ApiDocs {
    private static final String PAGE = "/api/docs";
    private static final String OWN_FILES = "io/tarn/gateway/docs/";
    private static final String SWAGGER_UI = "META-INF/resources/webjars/swagger-ui/5.35.1/";

    private final Api api;
    private @Nullable JsonNode document;

    ApiDocs(Api api) {
        this.api = api;
    }

    void register() {
        api.get("/openapi.json", "Gives this document.")
                .access(Operation.Access.OPEN)
                .returns(JsonNode.class, _ -> document());
        serve(PAGE, OWN_FILES + "index.html");
        serve(PAGE + "/start.js", OWN_FILES + "start.js");
        List.of("swagger-ui.css", "swagger-ui-bundle.js").forEach(file -> serve(PAGE + "/" + file, SWAGGER_UI + file));
    }

    private void serve(String path, String resource) {
        api.router()
                .get(path)
                .handler(http -> Console.describe(http, "no-cache"))
                .handler(http -> http.response().sendFile(resource).onFailure(http::fail));
    }

    /** Written when it is first asked for, which keeps it out of the start. */
    private synchronized JsonNode document() {
        if (document == null) {
            document = Document.of(api.operations(), Problems.Problem.class);
        }
        return document;
    }
}
