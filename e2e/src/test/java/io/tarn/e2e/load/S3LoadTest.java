package io.tarn.e2e.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.Bucket;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which objects a load takes, and with what keys. */
class S3LoadTest {
    private static final String JSONL = "format: jsonl";
    private static final String IDS = "CREATE TABLE @.t (id Int64) ORDER BY id";

    @Test
    void lateAndOddlyNamedObjectsLoadOnceAndAnOverwrittenOneIsReported() {
        try (var sales = new Sales(IDS)) {
            sales.bucket
                    .put("m/2.json", "{\"id\": 1}")
                    .put("_SUCCESS", "done")
                    .put("m/.2.json.crc", "x")
                    .put("empty", "");
            var load = sales.define(JSONL, "", "");
            load.sync();
            sales.bucket.put("a/{x}+ü *?%20.json", "{\"id\": 2}").put("m/2.json", "{\"id\": 99}");
            load.sync();
            load.sync();

            assertThat(sales.rows("SELECT id FROM @.t ORDER BY id")).containsExactly("1", "2");
            assertThat(load.get("events").toString()).contains("m/2.json was overwritten");
        }
    }

    @Test
    void objectsOfManyPagesLoadOnce() {
        int objects = Integer.getInteger("objects", 1_100);
        try (var sales = new Sales(IDS)) {
            IntStream.range(0, objects)
                    .parallel()
                    .forEach(id -> sales.bucket.put("k" + id, "{\"id\": %d}".formatted(id)));
            var load = sales.define(JSONL, "", "");
            assertThat(load.sync().runs()).isEqualTo(load.sync().runs());
            sales.bucket.put("k0-late", "{\"id\": -1}");
            load.sync();

            assertThat(sales.rows("SELECT count(), uniqExact(id) FROM @.t"))
                    .containsExactly((objects + 1) + "|" + (objects + 1));
        }
    }

    @ParameterizedTest
    @CsvSource({"now, 2", "2999-01-01, ''", "2020-01-01 10:00:00, 1 2"})
    void startLeavesOutOlderObjects(String start, String ids) {
        try (var sales = new Sales(IDS)) {
            sales.bucket.put("old", "{\"id\": 1}");
            var load = sales.define(JSONL, "", "start_from: " + start);
            sales.bucket.put("new", "{\"id\": 2}");
            load.sync();

            assertThat(String.join(" ", sales.rows("SELECT id FROM @.t ORDER BY id")))
                    .isEqualTo(ids);
        }
    }

    @Test
    void assumedRoleSendsItsExternalIdAndWrongKeysAreRefusedUnshown() throws IOException {
        var api = Rig.tarn().api();
        try (var sales = new Sales(IDS);
                var sts = new Relay(URI.create(Rig.minio().endpoint()).getPort())) {
            var role = new HashMap<>(Bucket.connectionDefinition());
            role.putAll(
                    Map.of("role_arn", "arn:aws:iam::1:role/reader", "external_id", "ours-4711", "read_only", true));
            role.put("sts_endpoint", "http://127.0.0.1:" + sts.port());
            sts.loseTheAnswerTo("ExternalId=ours-4711");
            assertThat(api.put("connections", "role", role).toString())
                    .doesNotContain("ours-4711", Rig.minio().secretKey());
            sales.bucket.put("x", "{\"id\": 1}");

            assertThat(sales.load
                            .define(sales.yaml(JSONL, "", "").replace("files", "role"))
                            .sync()
                            .rows())
                    .isOne();
            assertThat(sts.lostAnswers()).isOne();
            var wrong = new HashMap<>(Bucket.connectionDefinition());
            wrong.put("secret_key", "not-the-key");
            assertThatThrownBy(() -> api.put("connections", "wrong", wrong))
                    .hasMessageContaining("SignatureDoesNotMatch")
                    .hasMessageNotContaining("not-the-key");
            assertThat(Rig.tarn().log()).doesNotContain(Rig.minio().secretKey(), "not-the-key");
        }
    }
}
