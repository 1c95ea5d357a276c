package io.tarn.query.load;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.tarn.common.bus.Nothing;
import io.tarn.common.cluster.Cluster;
import io.tarn.common.cluster.Worker;
import io.tarn.common.json.Json;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;
import io.tarn.query.load.run.Outputs;
import io.tarn.query.load.run.Tools;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and stops the loads that are this instance's, and answers for them. */
public final class Loads implements Worker {
    private static final Logger LOG = LoggerFactory.getLogger(Loads.class);
    private static final int RUNS_AT_ONCE = 4;

    private final Tools tools;
    private final Definitions definitions;
    private final Semaphore capacity = new Semaphore(RUNS_AT_ONCE, true);
    private final Map<String, Started> running = new ConcurrentHashMap<>();
    private final LoadingCache<String, Object> locks =
            Caffeine.newBuilder().weakValues().build(_ -> new Object());

    private Cluster.@Nullable Shift shift;

    /** @param basis all that it was started from */
    private record Started(RunningLoad load, List<Object> basis) {}

    public Loads(Tools tools) {
        this.tools = tools;
        definitions = tools.services().definitions();
    }

    public void serve() {
        var bus = tools.services().bus();
        bus.serveBlocking(LoadEndpoints.RECONCILE, this::reconcile);
        bus.serveBlocking(LoadEndpoints.STATUS, name -> get(name).status());
        bus.serveBlocking(LoadEndpoints.SYNC, name -> statusAfter(name, RunningLoad::sync));
        bus.serveBlocking(LoadEndpoints.RETRY, name -> statusAfter(name, RunningLoad::retryDeadLetters));
        bus.serveBlocking(LoadEndpoints.TABLES, name -> outputs(name).list());
        bus.serveBlocking(LoadEndpoints.PURGE, this::purge);
        new Questions(tools).serve(bus);
        shift = tools.services().cluster().work(LoadEndpoints.KIND, this);
    }

    public Future<Nothing> end() {
        return shift == null ? Future.succeededFuture() : shift.end();
    }

    @Override
    public Collection<String> names() {
        return definitions.list(Definitions.LOADS).stream()
                .map(Definitions.Stored::name)
                .toList();
    }

    @Override
    public void start(String name) {
        restart(name);
    }

    @Override
    public void stop(String name) {
        synchronized (locks.get(name)) {
            Optional.ofNullable(running.remove(name))
                    .ifPresent(started -> started.load().stop());
        }
    }

    private Nothing reconcile(String name) {
        restart(name).ifPresentOrElse(RunningLoad::awaitBegun, () -> forget(name));
        return Nothing.NOTHING;
    }

    /** Empty if it is not defined. */
    private Optional<RunningLoad> restart(String name) {
        synchronized (locks.get(name)) {
            var stored = definitions.find(Definitions.LOADS, name).orElse(null);
            if (stored == null) {
                stop(name);
                return Optional.empty();
            }
            var spec = stored.spec();
            boolean paused = stored.pausedByHand() || spec.paused();
            var basis = List.<Object>of(
                    Json.write(spec),
                    paused,
                    spec.connections().stream().map(definitions::connection).toList());
            var started = running.get(name);
            if (started == null || !started.basis().equals(basis)) {
                stop(name);
                started = new Started(new RunningLoad(tools, name, spec, paused, capacity), basis);
                running.put(name, started);
            }
            return Optional.of(started.load());
        }
    }

    /** A staged run is finished first, so that its rows cannot arrive afterwards. */
    private Nothing purge(String name) {
        synchronized (locks.get(name)) {
            stop(name);
            var ledger = new Ledger(tools.services(), name);
            settle(ledger);
            outputs(name).remove();
            ledger.forget();
            new Feeds(tools).holds(name).keepOnly(List.of());
        }
        return Nothing.NOTHING;
    }

    private Outputs outputs(String name) {
        return new Outputs(
                tools,
                name,
                definitions
                        .find(Definitions.LOADS, name)
                        .orElseThrow(() -> Questions.unknown(name))
                        .spec());
    }

    private void settle(Ledger ledger) {
        ledger.read().ifPresent(progress -> {
            try {
                Session.settle(tools, progress, Long.MAX_VALUE, _ -> {});
            } catch (TarnException failure) {
                if (failure.code() != ErrorCode.POSITION_LOST) {
                    throw failure;
                }
                // Its stage is gone, as after a restore, so the run can never be finished.
                Session.sweep(tools, progress, Long.MAX_VALUE);
            }
        });
    }

    private void forget(String name) {
        var ledger = new Ledger(tools.services(), name);
        try {
            settle(ledger);
        } catch (TarnException failure) {
            LOG.warn("The deleted load {} may have left tables named _tarn_load_*. {}", name, failure.getMessage());
        }
        ledger.forget();
        new Feeds(tools).holds(name).keepOnly(List.of());
    }

    private LoadStatus statusAfter(String name, Consumer<RunningLoad> action) {
        var load = get(name);
        action.accept(load);
        return load.status();
    }

    private RunningLoad get(String name) {
        return Optional.ofNullable(running.get(name))
                .map(Started::load)
                .or(() -> restart(name))
                .orElseThrow(() -> Questions.unknown(name));
    }
}
