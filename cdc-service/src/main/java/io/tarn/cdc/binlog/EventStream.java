package io.tarn.cdc.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import io.tarn.cdc.source.Server;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.source.Wire;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The events of a server's binlog from a position on, with the file and offset that they have reached. */
final class EventStream implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(10);
    private static final Duration HEARTBEAT = Duration.ofMillis(500);
    private static final Duration DEAD_AFTER = Duration.ofSeconds(15);
    private static final long OFFSET_WRAP = 1L << 32;
    private static final int CHECKSUM = 4;

    private final Wire wire;
    private final Position start;
    private final boolean byGtid;
    private final CRC32 crc = new CRC32();
    private boolean checksums;
    private String file = "";
    private long fileMark;
    private long fileCreatedAt;
    private long offset;
    private long silentPolls;
    private boolean afterHeartbeat;

    EventStream(Source source, Position start) {
        this.start = start;
        var server = source.server();
        byGtid = start.gtids() != null && server.hasGtids();
        if (!byGtid && !start.server().equals(server.identity())) {
            throw lost("it belongs to another server, and without GTIDs it means nothing on this one");
        }
        wire = source.openWire();
        try {
            // Only the first event's checksum follows this setting. The others are as their file's first event says.
            wire.execute("""
                    SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE', @mariadb_slave_capability = 4,
                      @master_heartbeat_period = %1$d, @source_heartbeat_period = %1$d""".formatted(HEARTBEAT.toNanos()));
            wire.subscribe(dump(server), POLL);
        } catch (RuntimeException e) {
            wire.close();
            throw e;
        }
    }

    /** Null if none has come for a moment. */
    @Nullable
    Event poll() {
        for (var packet = receive(); packet != null; packet = receive()) {
            silentPolls = 0;
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException();
            }
            var event = checked(packet.bytes(), packet.position(), packet.limit());
            advance(event);
            afterHeartbeat = event.type() == EventType.HEARTBEAT;
            if (byGtid || mark() > start.mark() || event.type() == EventType.FORMAT_DESCRIPTION) {
                return event;
            }
        }
        if (++silentPolls > DEAD_AFTER.dividedBy(POLL)) {
            throw wire.failure(
                    new SocketTimeoutException("it sent no heartbeat for %d s".formatted(DEAD_AFTER.toSeconds())));
        }
        return null;
    }

    /** Whether the server has accepted the position. */
    boolean hasStarted() {
        // By GTID the server starts at the top of a file and skips, so the offset is behind at first.
        boolean inStartFile = file.equals(start.file()) && fileCreatedAt == start.fileCreatedAt();
        return fileCreatedAt != 0 && ((byGtid && !inStartFile) || mark() >= start.mark());
    }

    boolean isCaughtUp() {
        return afterHeartbeat && silentPolls <= 2 * HEARTBEAT.dividedBy(POLL);
    }

    long mark() {
        return fileMark + offset;
    }

    String file() {
        return file;
    }

    long offset() {
        return offset;
    }

    long fileCreatedAt() {
        return fileCreatedAt;
    }

    @Override
    public void close() {
        wire.close();
    }

    private @Nullable ByteCursor receive() {
        try {
            return wire.poll();
        } catch (TarnException failure) {
            // Whichever table it belongs to, there is no way past it.
            throw failure.code() == ErrorCode.TOO_LARGE
                    ? lost("the event after %s:%d is too large to read".formatted(file, offset))
                    : failure;
        }
    }

    private Command dump(Server server) {
        // Readers that share an id disconnect each other, so each takes a new one.
        long id = ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31);
        if (!byGtid) {
            // The request has 32 bits for the offset. Beyond them, the events before it are read and skipped.
            return new DumpBinaryLogCommand(
                    id, start.file(), start.offset() < OFFSET_WRAP ? start.offset() : Position.FIRST_EVENT);
        }
        if (server.isMariadb()) {
            wire.execute("SET @slave_connect_state = '%s'".formatted(start.gtids()));
            return new DumpBinaryLogCommand(id, "", Position.FIRST_EVENT);
        }
        return new DumpBinaryLogGtidCommand(id, "", Position.FIRST_EVENT, new GtidSet(start.gtids()));
    }

    private Event checked(byte[] bytes, int from, int to) {
        if (bytes[from + Integer.BYTES] == EventType.FORMAT_DESCRIPTION) {
            checksums = bytes[to - CHECKSUM - 1] != 0;
            return Event.parse(bytes, from, to);
        }
        if (!checksums) {
            return Event.parse(bytes, from, to);
        }
        crc.reset();
        crc.update(bytes, from, to - CHECKSUM - from);
        if (crc.getValue() != new ByteCursor(bytes, to - CHECKSUM, to).u32()) {
            throw wire.failure(new IOException("the event after %s:%d has a wrong checksum".formatted(file, offset)));
        }
        return Event.parse(bytes, from, to - CHECKSUM);
    }

    private void advance(Event event) {
        if (event.type() == EventType.ROTATE) {
            var body = event.read();
            offset = body.i64();
            file = body.text(body.remaining());
            fileMark = Position.markOf(file);
            return;
        }
        if (event.type() == EventType.FORMAT_DESCRIPTION) {
            fileCreatedAt = event.seconds();
            if (!byGtid
                    && file.equals(start.file())
                    && start.fileCreatedAt() != 0
                    && start.fileCreatedAt() != fileCreatedAt) {
                throw lost("the binlog was reset, and %s is now another file".formatted(file));
            }
            return;
        }
        if (event.end() != 0) {
            offset = unwrap(offset, event.end());
        }
    }

    /** The first offset from {@code known} on with these lower 32 bits. A huge transaction takes a file past 4 GiB. */
    static long unwrap(long known, long lowerBits) {
        long step = Math.floorMod(lowerBits - known, OFFSET_WRAP);
        // No event is that long: it is a heartbeat that names an earlier place.
        return step > OFFSET_WRAP / 4 * 3 ? known : known + step;
    }

    private TarnException lost(String reason) {
        return new TarnException(ErrorCode.BINLOG_PURGED, "the position %s is lost: %s".formatted(start, reason));
    }
}
