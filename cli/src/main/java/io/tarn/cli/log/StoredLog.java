package io.tarn.cli.log;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import io.tarn.common.bus.Unit;
import io.tarn.common.state.Events;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Copies what is logged about a job, layer or load to PostgreSQL, where the API finds it whichever process wrote it. */
public final class StoredLog extends UnsynchronizedAppenderBase<ILoggingEvent> implements AutoCloseable {
    private static final List<String> KINDS = List.of("job", "layer", "load");
    private static final int MOST_WAITING = 1_000;

    private final BlockingQueue<Line> waiting = new ArrayBlockingQueue<>(MOST_WAITING);
    private final Thread writer;

    private record Line(
            Unit unit, Events.Level level, @Nullable String table, String message) {}

    private StoredLog(Events events) {
        writer = Thread.ofVirtual().name("stored-log").unstarted(() -> store(events));
    }

    public static StoredLog attach(Events events) {
        var logback = (LoggerContext) LoggerFactory.getILoggerFactory();
        var log = new StoredLog(events);
        log.setContext(logback);
        log.start();
        log.writer.start();
        logback.getLogger("io.tarn").addAppender(log);
        return log;
    }

    /** Never waits: a line that finds the queue full is only in the process's own log. */
    @Override
    protected void append(ILoggingEvent event) {
        var about = event.getMDCPropertyMap();
        for (var kind : KINDS) {
            var name = about.get(kind);
            if (name != null && event.getLevel().isGreaterOrEqual(Level.INFO)) {
                var cause = event.getThrowableProxy();
                var message = event.getFormattedMessage() + (cause == null ? "" : " (" + cause.getMessage() + ")");
                var _ = waiting.offer(
                        new Line(new Unit(kind, name), level(event.getLevel()), about.get("table"), message));
            }
        }
    }

    @Override
    public void close() {
        stop();
        writer.interrupt();
    }

    private void store(Events events) {
        while (isStarted()) {
            try {
                var line = waiting.take();
                events.record(Events.logOf(line.unit().toString()), line.level(), line.table(), line.message());
            } catch (InterruptedException _) {
                return;
            } catch (RuntimeException _) {
                // PostgreSQL is away, which others report. The line is in the process's own log.
            }
        }
    }

    private static Events.Level level(Level level) {
        return switch (level.toInt()) {
            case Level.ERROR_INT -> Events.Level.ERROR;
            case Level.WARN_INT -> Events.Level.WARNING;
            default -> Events.Level.INFO;
        };
    }
}
