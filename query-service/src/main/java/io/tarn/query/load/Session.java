package io.tarn.query.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.LoadStatus;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Events;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.load.Progress.Pending;
import io.tarn.query.load.feed.Delivery;
import io.tarn.query.load.feed.Feed;
import io.tarn.query.load.feed.NotYet;
import io.tarn.query.load.feed.Position;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.iceberg.TableFeed;
import io.tarn.query.load.run.DeadLetters;
import io.tarn.query.load.run.Publisher;
import io.tarn.query.load.run.Scratch;
import io.tarn.query.load.run.Stager;
import io.tarn.query.load.run.Tools;
import io.tarn.query.load.run.Window;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A load at work under one claim of its lease. A run is staged, recorded, published and finished. After any failure the
 * session is over, and the next one starts from what is recorded.
 */
final class Session implements AutoCloseable {
    private final Tools tools;
    private final String name;
    private final LoadSpec spec;
    private final Ledger ledger;
    private final Ledger.Pen pen;
    private final ClickHouse target;
    private final Destination destination;
    private final Scratch scratch;
    private final Feed feed;
    private @Nullable Stager stager;
    private @Nullable Position position;

    Session(Tools tools, String name, LoadSpec spec) {
        this.tools = tools;
        this.name = name;
        this.spec = spec;
        ledger = new Ledger(tools.services(), name);
        pen = ledger.claim();
        target = tools.connections().named(spec.into().connection());
        destination = new Destination(target, spec.into(), pen);
        var route = Route.of(spec, target);
        var earlier = ledger.read();
        earlier.ifPresent(
                progress -> settle(tools, progress, pen.token(), pending -> pen.finish(pending, pending.run())));
        if (earlier.filter(progress -> progress.route().equals(route)).isEmpty()) {
            pen.startAfresh(route);
        }
        scratch = Scratch.of(target, route.table().namespace(), progress().id(), pen.token());
        feed = new Feeds(tools).open(name, spec);
    }

    /** Publishes the run that is staged, if any, and drops all that earlier sessions have left. */
    static void settle(Tools tools, Progress progress, long token, Consumer<Pending> published) {
        var clickHouse = tools.connections().named(progress.route().connection());
        var pending = progress.pending();
        if (pending != null) {
            new Publisher(clickHouse).resume(pending.handovers(), pending.stagedAt());
            published.accept(pending);
        }
        sweep(tools, progress, token);
    }

    static void sweep(Tools tools, Progress progress, long token) {
        var route = progress.route();
        Scratch.sweep(
                tools.connections().named(route.connection()), route.table().namespace(), progress.id(), token);
    }

    Progress progress() {
        return ledger.read()
                .orElseThrow(() -> new TarnException(ErrorCode.FENCED, "the load '%s' was deleted.".formatted(name)));
    }

    /** Fixes where the load starts, the first time. */
    Position position() {
        if (position == null) {
            var saved = progress().position();
            var start = feed.start(saved);
            if (!start.equals(saved)) {
                pen.moveTo(start);
            }
            return reach(start);
        }
        return position;
    }

    void requireTarget(Progress progress) {
        destination.require(progress);
    }

    Feed.Backlog look() {
        return feed.look(position());
    }

    void markDone(boolean done) {
        pen.markDone(done);
    }

    void take(Delivery delivery) {
        if (delivery.rows() == null) {
            pen.moveTo(delivery.after());
        } else {
            run(delivery.description(), delivery.rows(), delivery.after(), delivery.objects(), null);
        }
        reach(delivery.after());
    }

    void retryDeadLetters() {
        var letters = requireNonNull(deadLetters());
        long before = letters.now();
        // A row of a table that is followed may have changed since it was set aside.
        Supplier<Optional<DeadLetters.Retry>> next =
                () -> feed instanceof TableFeed table && spec.pauseBetweenRuns().isPresent()
                        ? letters.all(before, () -> table.again(position()))
                        : letters.some(before);
        for (var retry = next.get(); retry.isPresent(); retry = next.get()) {
            run("%d dead letters".formatted(retry.get().count()), retry.get().rows(), null, Map.of(), retry.get());
        }
    }

    @Override
    public void close() {
        feed.close();
    }

    private Position reach(Position reached) {
        feed.reached(reached);
        position = reached;
        return reached;
    }

    private void run(
            String source,
            Rows rows,
            @Nullable Position after,
            Map<String, String> objects,
            DeadLetters.@Nullable Retry retry) {
        var progress = progress();
        if (progress.rows() > 0 || progress.restore() != null) {
            destination.require(progress);
        }
        var window = new Window(
                requireNonNullElse(progress.windowEnd(), spec.startTime().orElse(Instant.EPOCH)),
                Instant.now().truncatedTo(ChronoUnit.MILLIS));
        Stager.Staged staged;
        try {
            staged = stager().stage(rows, progress.types(), window, retry);
        } catch (TarnException failure) {
            throw noted(failure, source, window);
        } catch (NotYet waiting) {
            scratch.endRun();
            throw waiting;
        }
        var pending = new Pending(
                staged.handovers(),
                Instant.now(),
                after,
                report(source, window, staged),
                objects.size(),
                retry == null ? 0 : retry.count());
        if (progress.rows() == 0) {
            destination.remember(progress.route().table());
        }
        pen.stage(pending, objects, staged.types());
        new Publisher(target).publish(pending.handovers());
        pen.finish(pending, report(source, window, staged));
        scratch.endRun();
    }

    /** A load that fails again and again in one way fills its history only once. */
    private TarnException noted(TarnException failure, String source, Window window) {
        if (!Thread.currentThread().isInterrupted()) {
            scratch.endRun();
            if (ledger.runs(1).stream().noneMatch(last -> Objects.equals(failure.getMessage(), last.error()))) {
                pen.noteFailed(new LoadStatus.Run(
                        window.start(),
                        window.end(),
                        secondsSince(window.end()),
                        source,
                        0,
                        0,
                        0,
                        0,
                        failure.getMessage()));
            }
        }
        return failure;
    }

    private static LoadStatus.Run report(String source, Window window, Stager.Staged staged) {
        return new LoadStatus.Run(
                window.start(),
                window.end(),
                secondsSince(window.end()),
                source,
                staged.records(),
                staged.rows(),
                staged.deleted(),
                staged.deadLetters(),
                null);
    }

    static double secondsSince(Instant time) {
        return Duration.between(time, Instant.now()).toMillis() / 1000.0;
    }

    private Stager stager() {
        if (stager == null) {
            stager = new Stager(
                    tools,
                    spec,
                    scratch,
                    deadLetters(),
                    news -> tools.services()
                            .events()
                            .record(LoadEndpoints.unit(name).toString(), Events.Level.INFO, null, news));
        }
        return stager;
    }

    private @Nullable DeadLetters deadLetters() {
        return spec.deadLetters() == null ? null : new DeadLetters(target, spec.deadLetters(), name);
    }
}
