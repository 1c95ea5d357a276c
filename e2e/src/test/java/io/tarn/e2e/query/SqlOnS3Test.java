package io.tarn.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.common.query.LayerStatus;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.net.URI;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** One Tarn whose warehouse is on S3, with keys that only AWS's credential chain knows. */
class SqlOnS3Test {
    private static TarnProcess tarn;
    private static Layers layers;
    private static String secretKey;

    @BeforeAll
    static void start() {
        var settings = new HashMap<>(Rig.minio().warehouseSettings(Rig.newName("sql")));
        secretKey = settings.remove("TARN_S3_SECRET_KEY");
        settings.put("AWS_SECRET_ACCESS_KEY", secretKey);
        settings.put("AWS_ACCESS_KEY_ID", settings.remove("TARN_S3_ACCESS_KEY"));
        tarn = Rig.newTarn()
                .with(settings)
                .withJavaOptions("-Dtarn.sql.holdAfterMillis=500")
                .start();
        layers = new Layers(tarn.replicate(Rig.mysql()
                .newDatabase("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2)")));
        layers.change();
    }

    @AfterAll
    static void stop() {
        tarn.close();
    }

    @Test
    void layersFollowChangesAndNoLoginSeesTheKey() {
        layers.silver("copy", List.of("id"), "SELECT * FROM @t");
        layers.refresh("copy");
        layers.change("UPDATE t SET v = 3 WHERE id = 1");

        assertThat(layers.assertEqualsItsSql("copy").lastRefresh().method()).isEqualTo(LayerStatus.Method.INCREMENTAL);
        assertThat(new Http(tarn).asBiTool("SHOW CREATE DATABASE _tarn_lake"))
                .contains("DataLakeCatalog")
                .doesNotContain(secretKey);
        assertThat(new Http(tarn).asBiTool(layers.named("SHOW CREATE TABLE _tarn_lake.`@t`")))
                .doesNotContain(secretKey);
    }

    @Test
    void aLongQueryHoldsItsSnapshotUntilItEnds() {
        var call = new Http(tarn)
                .sql(
                        Map.of(
                                "sql",
                                layers.named(
                                        "SELECT sum(sleepEachRow(0.01)) FROM system.numbers WHERE number NOT IN (SELECT id FROM @t) SETTINGS max_block_size = 1")),
                        BodyHandlers.discarding());
        await().until(SqlOnS3Test::aQueryHoldsASnapshot);
        call.cancel(true);
        await().until(() -> !aQueryHoldsASnapshot());
    }

    private static boolean aQueryHoldsASnapshot() throws SQLException {
        var database = URI.create(tarn.environment().get("TARN_POSTGRES_URL"));
        var login = database.getUserInfo().split(":", 2);
        try (var connection = DriverManager.getConnection(
                        "jdbc:postgresql://127.0.0.1:" + database.getPort() + database.getPath(), login[0], login[1]);
                var statement = connection.createStatement()) {
            return statement
                    .executeQuery("SELECT 1 FROM tarn.snapshot_holds WHERE holder LIKE 'query/%'")
                    .next();
        }
    }
}
