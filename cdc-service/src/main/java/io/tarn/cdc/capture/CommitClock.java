package io.tarn.cdc.capture;

import static java.util.Objects.requireNonNullElse;

import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.binlog.Position;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** Says when a stream should commit, and how fresh a commit is. Times are this machine's, as far as possible. */
final class CommitClock {
    /** Large commits catch up faster, and leave fewer files. */
    private static final Duration LONGEST_CATCH_UP = Duration.ofSeconds(10);

    private static final Duration DELAY_IS_VALID_FOR = Duration.ofSeconds(1);

    private record Head(long mark, Instant sourceTime) {}

    private final Workspace job;
    private final Duration interval;
    private final boolean isReplica;
    private final Deque<Head> unreached = new ArrayDeque<>();
    private Instant next = Instant.now();
    private @Nullable Instant freshAt;
    private @Nullable Long dueMark;
    private Instant delayReadAt = Instant.EPOCH;
    private @Nullable Duration delay = Duration.ZERO;

    CommitClock(Workspace job) {
        this.job = job;
        interval = job.selection().spec().commitInterval().duration();
        freshAt = job.start().freshAt();
        job.progress().noteRetention(job.source());
        isReplica = !job.source().replicaStatus().isEmpty();
    }

    /** The mark that the source's binlog has reached. */
    long sampleHead() {
        var time = sourceTime();
        long mark = Position.head(job.source()).mark();
        unreached.addLast(new Head(mark, time));
        return mark;
    }

    boolean isDue(BinlogReader stream, boolean idle) {
        var now = Instant.now();
        if (idle && unreached.isEmpty() && stream.isCaughtUp() && !job.outbox().hasUncommitted()) {
            freshAt = sourceTime();
            job.progress().freshAt(freshAt);
        }
        if (now.isBefore(next)) {
            return false;
        }
        if (dueMark == null) {
            dueMark = sampleHead();
        }
        return stream.mark() >= dueMark || now.isAfter(next.plus(LONGEST_CATCH_UP));
    }

    /** The time up to which a commit at the stream's position is complete. */
    @Nullable
    Instant freshAt(BinlogReader stream) {
        while (!unreached.isEmpty() && unreached.getFirst().mark <= stream.mark()) {
            freshAt = unreached.removeFirst().sourceTime;
        }
        var ranAt = stream.moment().time();
        if (!unreached.isEmpty() && (freshAt == null || ranAt.isAfter(freshAt)) && ranAt.isAfter(Instant.EPOCH)) {
            freshAt = ranAt;
        }
        return freshAt;
    }

    /** Keeps the beat, so that the time a commit takes does not add to the interval. */
    void committed() {
        var now = Instant.now();
        var onBeat = next.plus(interval);
        next = dueMark != null && onBeat.isAfter(now) ? onBeat : now.plus(interval);
        dueMark = null;
    }

    /** For when earlier marks have lost their meaning. */
    void reset() {
        unreached.clear();
        dueMark = null;
    }

    /** Now, less a replica's own delay. While that is unknown, because it has stopped, the lake gets no fresher. */
    private Instant sourceTime() {
        var now = Instant.now();
        if (isReplica && now.isAfter(delayReadAt.plus(DELAY_IS_VALID_FOR))) {
            var status = job.source().replicaStatus();
            var seconds = status.getOrDefault("Seconds_Behind_Source", status.get("Seconds_Behind_Master"));
            delay = status.isEmpty()
                    ? Duration.ZERO
                    : seconds == null ? null : Duration.ofSeconds(Long.parseLong(seconds));
            delayReadAt = now;
        }
        return delay == null ? requireNonNullElse(freshAt, now) : now.minus(delay);
    }
}
