package io.tarn.gateway.monitor;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Unit;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Asks the services how all jobs, layers and loads are doing. Metrics, history and alerts all come from here. */
public final class Conditions {
    private static final long PATIENCE_SECONDS = 3;

    private final Bus bus;
    private final Definitions definitions;

    public Conditions(ServiceContext services) {
        bus = services.bus();
        definitions = services.definitions();
    }

    public List<Condition> all() {
        return answers(Stream.of(
                ask(Definitions.JOBS, JobEndpoints.STATUS, Condition::of),
                ask(Definitions.LAYERS, LayerEndpoints.STATUS, Condition::of),
                ask(Definitions.LOADS, LoadEndpoints.STATUS, (unit, _, status) -> Condition.of(unit, status))));
    }

    List<Condition> jobs() {
        return answers(Stream.of(ask(Definitions.JOBS, JobEndpoints.STATUS, Condition::of)));
    }

    private interface Reading<D, S> {
        Condition of(Unit unit, D definition, S status);
    }

    private <D, S> List<Future<Optional<Condition>>> ask(
            Definitions.Kind<D> kind, Endpoint<String, S> endpoint, Reading<D, S> reading) {
        return definitions.list(kind).stream()
                .map(stored -> {
                    var unit = new Unit(kind.name(), stored.name());
                    return bus.request(endpoint, stored.name())
                            .timeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                            .map(status -> Optional.of(reading.of(unit, stored.spec(), status)))
                            .otherwise(failure -> unanswered(unit, failure));
                })
                .toList();
    }

    private static Optional<Condition> unanswered(Unit unit, Throwable failure) {
        if (failure instanceof TimeoutException) {
            return Optional.of(Condition.unknown(unit, "its service does not answer."));
        }
        var problem = TarnException.from(failure);
        return problem.code() == ErrorCode.NOT_FOUND
                ? Optional.empty()
                : Optional.of(Condition.unknown(unit, problem.detail()));
    }

    private static List<Condition> answers(Stream<List<Future<Optional<Condition>>>> asked) {
        return asked.flatMap(List::stream)
                .flatMap(answer -> answer.await().stream())
                .toList();
    }
}
