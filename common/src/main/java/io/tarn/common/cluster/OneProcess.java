package io.tarn.common.cluster;

import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.service.Blocking;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tarn in one JVM: nothing is placed, and nothing moves. */
public final class OneProcess implements Cluster {
    private static final Logger LOG = LoggerFactory.getLogger(OneProcess.class);
    private static final Duration RETRY_EVERY = Duration.ofSeconds(2);

    private final ToLongFunction<String> leases;
    private final Turns locks = new Turns();

    /** @param leases gives a new token of the lease so named */
    public OneProcess(ToLongFunction<String> leases) {
        this.leases = leases;
    }

    @Override
    public Shift work(String kind, Worker worker) {
        var shift = new WholeShift(kind, worker);
        shift.keepTrying(kind, () -> worker.names().forEach(shift::start));
        return shift;
    }

    @Override
    public long claim(Unit unit) {
        return leases.applyAsLong(unit.toString());
    }

    @Override
    public void confirm(Unit unit) {}

    @Override
    public <T> T holding(String lock, Supplier<T> work) {
        return locks.holding(lock, work);
    }

    @Override
    public void greet() {}

    @Override
    public void leave() {}

    private static final class WholeShift implements Shift {
        private final String kind;
        private final Worker worker;
        private final Turns turns = new Turns();
        private volatile boolean ended;

        WholeShift(String kind, Worker worker) {
            this.kind = kind;
            this.worker = worker;
        }

        @Override
        public Future<Nothing> end() {
            ended = true;
            return Blocking.supply(worker::names)
                    .compose(names -> Future.join(names.stream()
                            .map(name -> Blocking.run(() -> turns.run(name, () -> worker.stop(name))))
                            .toList()))
                    .map(Nothing.NOTHING)
                    .otherwise(Nothing.NOTHING);
        }

        void start(String name) {
            keepTrying(
                    kind + " " + name,
                    () -> turns.run(name, () -> {
                        if (!ended) {
                            worker.start(name);
                        }
                    }));
        }

        void keepTrying(String what, Runnable step) {
            Thread.startVirtualThread(() -> {
                for (boolean first = true; !ended; first = false) {
                    try {
                        step.run();
                        return;
                    } catch (RuntimeException failure) {
                        if (first) {
                            LOG.warn("The start of {} waits. {}", what, failure.getMessage());
                        }
                        LockSupport.parkNanos(RETRY_EVERY.toNanos());
                    }
                }
            });
        }
    }
}
