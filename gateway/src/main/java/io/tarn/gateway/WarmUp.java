package io.tarn.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.JobStatus;
import io.tarn.common.json.Json;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the classes that a first PUT needs, while the process still waits for it. */
final class WarmUp {
    private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);
    private static final String CONNECTION = """
            {"type": "mysql", "host": "h", "user": "u", "password": "p"}""";
    private static final String JOB = """
            {"source": "s", "database": "d", "tables": {"t": {"partition": "/{c, identity}"}}}""";

    private WarmUp() {}

    static void start(ServiceContext services) {
        Blocking.run(() -> {
                    var connection = Bodies.read(CONNECTION.getBytes(UTF_8), ConnectionSpec.class);
                    var job = Bodies.read(JOB.getBytes(UTF_8), JobSpec.class);
                    var table = new JobStatus.Table("n", "t", JobStatus.TableState.LOADING, 0, 0, 0L, 0, null);
                    var status = new JobStatus(
                            JobStatus.State.STARTING,
                            null,
                            null,
                            Instant.EPOCH,
                            null,
                            0.0,
                            0L,
                            JobStatus.Atomicity.ON,
                            Map.of("t", table));
                    Json.write(List.of(
                            new ConnectionRoutes.Connection(
                                    "c", Json.MAPPER.valueToTree(connection), Map.of("jobs", List.of())),
                            new JobRoutes.Job("j", job, status)));
                    services.definitions().rehearse(Definitions.CONNECTIONS, connection);
                    services.definitions().rehearse(Definitions.JOBS, job);
                })
                .onFailure(failure -> LOG.debug("The warm-up did not finish", failure));
    }
}
