package io.tarn.e2e.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EmbeddedEngineTest {
    @Test
    void theEngineKnowsNoSecretComesBackAfterAKillAndEndsWithTarn() throws IOException {
        try (var tarn = new TarnProcess(Rig.newFolder("embedded")).start()) {
            var layers = new Layers(tarn.replicate(
                    Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")));
            layers.change();
            layers.put("total", Map.of("kind", "gold", "sql", "SELECT sum(id) AS n FROM @t"));
            layers.refresh("total");
            var first = engine(tarn);
            assertThat(Files.readString(Path.of("/proc/" + first.pid() + "/environ"))
                            .split("\0", -1))
                    .containsExactlyInAnyOrder("LC_ALL=C.UTF-8", "AWS_EC2_METADATA_DISABLED=true", "");

            first.destroyForcibly();
            layers.change("INSERT INTO t VALUES (2)");
            await().ignoreExceptions()
                    .until(() -> layers.sql("SELECT n FROM #total").equals(List.of(List.of("3"))));

            var second = engine(tarn);
            tarn.kill();
            await().until(() -> !second.isAlive());
        }
    }

    private static ProcessHandle engine(TarnProcess tarn) {
        return tarn.process()
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("EngineHost"))
                .findFirst()
                .orElseThrow();
    }
}
