package io.tarn.e2e.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.swagger.v3.parser.OpenAPIV3Parser;
import io.tarn.common.json.Json;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenApiTest {
    private final TarnProcess tarn = Rig.tarn();
    private final RawHttp anyone = new RawHttp(tarn.url(), null);
    private final Contract api = new Contract(tarn);
    private final String name = Rig.newName("contract");

    @Test
    void aParserAcceptsTheDocument() {
        var text = anyone.send("GET", "/api/v1/openapi.json").text();
        var parsed = new OpenAPIV3Parser().readContents(text);
        assertThat(parsed.getMessages()).isEmpty();
        assertThat(parsed.getOpenAPI().getPaths()).containsKey("/api/v1/jobs/{name}/sync");
    }

    @Test
    void thePageLoadsOnlyFromTarn() {
        var page = anyone.send("GET", "/api/docs");
        assertThat(page.contentType()).startsWith("text/html");
        assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                .startsWith("default-src 'self'");
        assertThat(Pattern.compile("(?:src|href)=\"(?!data:)([^\"]+)")
                        .matcher(page.text())
                        .results())
                .hasSize(3)
                .allSatisfy(file ->
                        assertThat(anyone.send("GET", file.group(1)).status()).isEqualTo(200));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PUT /jobs/x        | {'database': 'd'}
            PUT /jobs/x        | {'source': 's', 'database': 'd', 'mode': 'quick'}
            PUT /jobs/x        | {'source': 's', 'database': 'd', 'tables': {'t': {'kee': []}}}
            PUT /connections/x | {'type': 'mysql', 'user': 'u'}
            PUT /connections/x | {'type': 'oracle'}
            PUT /layers/x      | {'kind': 'gold'}
            PUT /loads/x       | {'from': {'connection': 'lake', 'table': 'a.b'}}
            POST /sql          | {'sql': 'SELECT 1', 'max_rows': 'many'}
            """)
    void whatTheDocumentRulesOutIsRefused(String call, String body) {
        assertThat(api.fitsRequest(call, body)).isFalse();
        assertThat(api.send(call, body).status()).isEqualTo(400);
    }

    @Test
    void aChangeWithAMisspeltParameterIsRefused() {
        assertThat(api.send("DELETE /jobs/x?prge=true", "").text()).contains("'prge' is unknown", "purge");
        assertThat(api.send("GET /jobs?page=0", "").status()).isEqualTo(400);
    }

    @Test
    void followingThePagesGivesTheWholeList() {
        var admin = new RawHttp(tarn.url(), tarn.token());
        IntStream.range(0, 3).forEach(token -> api.call("POST /tokens", "{'name': '%s_%d'}".formatted(name, token)));
        var paged = Json.MAPPER.createArrayNode();
        for (var next = Optional.of("/api/v1/tokens?limit=2"); next.isPresent(); ) {
            var page = admin.send("GET", next.get());
            assertThat(page.json()).hasSizeBetween(1, 2).allSatisfy(paged::add);
            next = page.headers().firstValue("Link").map(link -> link.substring(1, link.indexOf('>')));
        }
        assertThat(paged).isEqualTo(api.call("GET /tokens")).hasSizeGreaterThan(2);
        assertThat(api.call("GET /audit?limit=1&page=2"))
                .containsExactly(api.call("GET /audit").get(1));
    }

    @Test
    void realRepliesOfEveryCallFitTheDocument() {
        var shop = Rig.mysql()
                .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, NULL)");
        define("connections", Json.write(shop.server().connectionDefinition()));
        define(
                "jobs",
                "{'source': '@', 'database': '%s', 'namespace': '@', 'tables': {'t': {'partition': '/{v, identity}'}}}"
                        .formatted(shop.name()));
        calls("POST /jobs/@/", "sync verify pause resume reset sync tables/t/reload sync");
        define(
                "layers",
                "{'kind': 'gold', 'table': '@_ch.g', 'from': '@.t', 'dimensions': ['id'], 'measures': {'n': 'count()'}}");
        define(
                "loads",
                "{'from': {'connection': 'lake', 'table': '@.t'}, 'into': {'connection': 'clickhouse', 'table': '@_ch.l', 'create': true}, 'on_error': 'dead_letter'}");
        define("alerts", "{'type': 'webhook', 'url': '%s/api/v1/nowhere', 'only': ['job/none']}".formatted(tarn.url()));
        calls("POST /layers/@/", "pause resume reset refresh");
        calls("POST /loads/@/", "pause resume reset sync preview dead-letters/retry");
        calls("GET /jobs/@/", "events logs history data");
        calls("GET /layers/@/", "refreshes rollup?by=id questions logs data");
        calls("GET /loads/@/", "runs dead-letters events logs data");
        calls("POST /connections/", "@/test lake/test clickhouse/test");
        calls("GET /connections/", "@/databases @/databases/%s/tables lake/databases/@/tables".formatted(shop.name()));
        calls("GET /connections/clickhouse/databases/@_ch/", "tables tables/l tables/l/rows");
        call("POST /connections/clickhouse/databases", "{'name': '@_new'}");
        call(
                "POST /jobs/@_m/preview",
                "{'source': '@', 'database': '%s', 'destination': 'clickhouse'}".formatted(shop.name()));
        var bucket = new Bucket().put("in/a.jsonl", "{\"id\": 1}\n");
        call("PUT /connections/@_s3", Json.write(Bucket.connectionDefinition()));
        calls("GET /connections/@_s3/", "buckets objects?path=" + bucket.path() + "in/");
        call("POST /connections/@_s3/preview", "{'path': '%sin/', 'format': 'jsonl'}".formatted(bucket.path()));
        call("POST /sql", "{'sql': 'SELECT * FROM @.t'}");
        calls("PUT /namespaces/@/tables/t/tags/", "first");
        calls("GET /namespaces/@/", "tables tables/t tables/t/partitions tables/t/files tables/t/snapshots");
        calls("DELETE /namespaces/@/tables/t/tags/", "first");
        calls("POST /namespaces/@/tables/t/", "compact purge");
        call("PUT /users/@", "{'password': 'a long enough password'}");
        call("POST /login", "{'user': '@', 'password': 'a long enough password'}");
        call("POST /tokens", "{'name': '@', 'expires_in': '1h'}");
        call("PUT /catalog-clients/@", "{'read': ['*']}");
        calls("POST /", "catalog-clients/@/rotate login-links logout");
        calls(
                "GET /",
                "namespaces users users/@ tokens catalog-clients catalog-clients/@ audit incidents members me openapi.json");
        calls("GET /", "health health/live health/ready metrics");
        calls(
                "DELETE /",
                "alerts/@ loads/@?purge=true layers/@?purge=true jobs/@?purge=true connections/@ users/@ tokens/@ catalog-clients/@");

        // These need more servers, or would disturb other tests. The compiler holds them to their types.
        assertThat(api.uncalled())
                .containsExactlyInAnyOrder(
                        "get /api/v1/connections/{name}/topics",
                        "post /api/v1/alerts/{name}/test",
                        "post /api/v1/secret-key/rotate",
                        "put /api/v1/me/password");
    }

    private void define(String kind, String body) {
        assertThat(call("POST /%s/@/plan".formatted(kind), body).get("action").asText())
                .isEqualTo("create");
        call("PUT /%s/@".formatted(kind), body);
        assertThat(call("POST /%s/@/plan".formatted(kind), body).get("action").asText())
                .isEqualTo("none");
        calls("GET /", kind + " " + kind + "/@");
    }

    /** {@code @} stands for this test's name. */
    private JsonNode call(String call, String body) {
        return api.call(call.replace("@", name), body.replace("@", name));
    }

    private void calls(String start, String ends) {
        Stream.of(ends.split(" ")).forEach(end -> call(start + end, ""));
    }
}
