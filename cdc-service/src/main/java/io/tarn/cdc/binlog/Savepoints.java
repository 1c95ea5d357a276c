package io.tarn.cdc.binlog;

import io.tarn.cdc.schema.SourceName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Holds back a transaction's rows from its first savepoint on. The server cuts most undone rows from the binlog, but
 * leaves them in, followed by {@code ROLLBACK TO}, if the transaction also did something that cannot be undone.
 */
final class Savepoints {
    private static final long MOST_HELD_BYTES = 16 << 20;

    private final Map<String, Long> eventsBefore = new HashMap<>();
    private final List<RowsEvent> held = new ArrayList<>();
    private final Set<SourceName> passedOn = new HashSet<>();
    private long heldBytes;
    private long released;

    void set(String name) {
        eventsBefore.put(normalize(name), released + held.size());
    }

    void add(RowsEvent event, BinlogListener listener) {
        if (eventsBefore.isEmpty()) {
            pass(event, listener);
            return;
        }
        held.add(event.detached());
        heldBytes += event.byteSize();
        if (heldBytes > MOST_HELD_BYTES) {
            release(listener);
        }
    }

    void rollBackTo(String name, BinlogListener listener) {
        long kept = eventsBefore.getOrDefault(normalize(name), -1L) - released;
        held.subList((int) Math.max(kept, 0), held.size()).clear();
        if (kept < 0) {
            doubtRowsPassedOn(listener);
        }
    }

    /** @param rolledBack rows of tables without transactions stay all the same, so the tables' content is unknown */
    void end(boolean rolledBack, BinlogListener listener) {
        release(listener);
        if (rolledBack) {
            doubtRowsPassedOn(listener);
        }
        eventsBefore.clear();
        passedOn.clear();
        released = 0;
    }

    private void release(BinlogListener listener) {
        held.forEach(event -> pass(event, listener));
        released += held.size();
        held.clear();
        heldBytes = 0;
    }

    private void pass(RowsEvent event, BinlogListener listener) {
        passedOn.add(event.table().name());
        listener.rows(event);
    }

    private void doubtRowsPassedOn(BinlogListener listener) {
        listener.unreliable(
                Set.copyOf(passedOn)::contains,
                "the binlog holds rows of a transaction that was rolled back, in part or whole");
    }

    private static String normalize(String name) {
        return name.strip().replaceAll("^[`\"]|[`\"]$", "").toLowerCase(Locale.ROOT);
    }
}
