package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ServeTest {
    @Test
    void embeddedServersEndWithTarnHoweverItEnds() {
        try (TarnProcess tarn = new TarnProcess(Rig.newFolder("home with spaces")).start()) {
            Commands.Outcome second = tarn.run("serve");
            assertThat(second.status()).isEqualTo(2);
            assertThat(second.output()).contains("another Tarn is running in " + tarn.home());

            List<ProcessHandle> orphans = tarn.process().descendants().toList();
            tarn.kill();
            tarn.start();
            await().until(() -> orphans.stream().noneMatch(ProcessHandle::isAlive));

            List<ProcessHandle> children = tarn.process().descendants().toList();
            assertThat(children)
                    .filteredOn(child -> child.info().command().orElse("").endsWith("/postgres"))
                    .isNotEmpty()
                    .noneMatch(postgres -> postgres.info().user().orElseThrow().equals("root"));
            tarn.stop();
            assertThat(children).noneMatch(ProcessHandle::isAlive);
            assertThat(tarn.log()).doesNotContain("ERROR", tarn.token());
        }
    }

    @Test
    void busyPortIsNamed() throws IOException {
        try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Commands.Outcome outcome = new TarnProcess(Rig.newFolder("busy"))
                    .with(Map.of("TARN_CATALOG_PORT", Integer.toString(busy.getLocalPort())))
                    .run("serve");

            assertThat(outcome.status()).isEqualTo(2);
            assertThat(outcome.output()).contains("port " + busy.getLocalPort(), "TARN_CATALOG_PORT");
        }
    }
}
