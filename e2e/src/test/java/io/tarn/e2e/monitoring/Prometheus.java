package io.tarn.e2e.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.util.List;

/** A real Prometheus on the project's own configuration, which scrapes often and is told its target in place of DNS. */
final class Prometheus implements AutoCloseable {
    private final String address = Ports.LOOPBACK + ":" + Ports.free();
    private final Process process;

    Prometheus(int target) throws IOException {
        var folder = Rig.newFolder("prometheus");
        var own = Rig.PROJECT.resolve("grafana/prometheus");
        Files.copy(own.resolve("rules.yml"), folder.resolve("rules.yml"));
        Files.writeString(
                folder.resolve("prometheus.yml"),
                Files.readString(own.resolve("prometheus.yml"))
                        .replaceFirst(
                                "(?s)dns_sd_configs:.*(?=\n +relabel_configs)",
                                "static_configs: [{targets: ['%s:%d'], labels: {__meta_dns_name: gateway}}]"
                                        .formatted(Ports.LOOPBACK, target))
                        .replace("10s", "2s"));
        process = Commands.start(new ProcessBuilder(
                        Tool.PROMETHEUS.folder().resolve("prometheus").toString(), "--web.listen-address=" + address)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Rig.log("prometheus").toFile()));
    }

    /** The values of all series, now. */
    List<Double> query(String expression) {
        var reply = get("/query?query=" + URLEncoder.encode(expression, UTF_8));
        return reply.path("result")
                .valueStream()
                .map(series -> series.at("/value/1").asDouble(Double.NaN))
                .toList();
    }

    JsonNode get(String path) {
        var reply = new RawHttp("http://" + address + "/api/v1", null).send("GET", path);
        assertThat(reply.status()).as(reply.text()).isEqualTo(200);
        return reply.json().path("data");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
