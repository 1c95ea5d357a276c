package io.tarn.cdc.binlog;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.ddl.LoggedStatement;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.source.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * XA transactions, whose rows are logged when they are prepared but count only when they commit. Small ones wait in
 * memory. The others, and those prepared before this reader started, are read from the binlog again.
 */
final class PreparedTransactions {
    private static final long MOST_HELD_BYTES = 32 << 20;

    private final Source source;
    private final Map<String, Recording> prepared = new HashMap<>();

    PreparedTransactions(Source source) {
        this.source = source;
    }

    Recording begin(Position start) {
        return new Recording(
                start,
                MOST_HELD_BYTES
                        - prepared.values().stream()
                                .mapToLong(other -> other.bytes)
                                .sum());
    }

    void prepare(String id, Recording recording) {
        prepared.put(id, recording);
    }

    void rollBack(String id) {
        prepared.remove(id);
    }

    /** @param commit where the transaction that commits it begins */
    void commit(String id, Position commit, BinlogListener listener) {
        var recording = prepared.remove(id);
        if (recording != null && recording.isWhole()) {
            recording.steps.forEach(step -> step.accept(listener));
            return;
        }
        var start = recording == null ? search(id, commit) : recording.start;
        if (start == null) {
            listener.unreliable(_ -> true, "an XA transaction committed whose rows are in no binlog file that is left");
            return;
        }
        try (var again = new BinlogReader(source, start, BinlogReader.Xa.AS_LOGGED)) {
            while (again.transactions() == 0) {
                again.readTransaction(listener);
            }
        }
    }

    /** The last place before the commit where a transaction of this id was prepared. */
    private @Nullable Position search(String id, Position commit) {
        var files = source.rows("SHOW BINARY LOGS");
        for (var file : files.reversed()) {
            var first = new Position(commit.server(), requireNonNull(file.get(0)), Position.FIRST_EVENT, null, 0);
            long end = Math.min(
                    commit.mark(), Position.markOf(first.file()) + Long.parseLong(requireNonNull(file.get(1))));
            if (first.mark() >= end) {
                continue;
            }
            try (var reader = new BinlogReader(source, first, BinlogReader.Xa.IGNORED)) {
                Position found = null;
                while (reader.mark() < end) {
                    var before = reader.position();
                    if (reader.readTransaction(BinlogListener.DEAF) && id.equals(reader.justPrepared())) {
                        found = before;
                    }
                }
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }

    /** Keeps what one transaction did, as long as it fits. */
    static final class Recording implements BinlogListener {
        private final Position start;
        private final long room;
        private final List<Consumer<BinlogListener>> steps = new ArrayList<>();
        private long bytes;
        private boolean overflowed;

        private Recording(Position start, long room) {
            this.start = start;
            this.room = room;
        }

        @Override
        public void rows(RowsEvent event) {
            overflowed |= bytes + event.byteSize() > room;
            if (overflowed) {
                steps.clear();
                bytes = 0;
                return;
            }
            var kept = event.detached();
            bytes += kept.byteSize();
            steps.add(listener -> listener.rows(kept));
        }

        @Override
        public void statement(LoggedStatement statement) {
            steps.add(listener -> listener.statement(statement));
        }

        @Override
        public void unreliable(Predicate<SourceName> tables, String reason) {
            steps.add(listener -> listener.unreliable(tables, reason));
        }

        private boolean isWhole() {
            return !overflowed;
        }
    }
}
