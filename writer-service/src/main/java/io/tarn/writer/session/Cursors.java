package io.tarn.writer.session;

import io.tarn.common.batch.Batch;
import io.tarn.common.stream.WriterEndpoints;
import io.tarn.writer.storage.Lane;
import io.tarn.writer.storage.Sequence;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A session's answers that have further pages. They hold no open file, so one that is left unread is just forgotten. */
final class Cursors {
    private static final int MOST_OPEN = 256;
    private static final Duration KEPT_UNREAD = Duration.ofHours(1);

    private final Map<UUID, Cursor> open = new ConcurrentHashMap<>();

    /** @param snapshot the one that it reads, if it is a scan */
    private record Cursor(Iterator<Batch> rows, @Nullable Long snapshot, Lane lane, Instant lastRead) {}

    WriterEndpoints.Page firstPage(Iterator<Batch> rows, @Nullable Long snapshot) {
        forgetUnread();
        if (open.size() >= MOST_OPEN) {
            throw Sequence.broken("%d answers were left unread".formatted(MOST_OPEN));
        }
        return read(UUID.randomUUID(), new Cursor(rows, snapshot, new Lane(), Instant.now()));
    }

    CompletableFuture<WriterEndpoints.Page> nextPage(UUID id) {
        var cursor = open.get(id);
        if (cursor == null) {
            throw Sequence.broken("the answer %s has no further page".formatted(id));
        }
        return cursor.lane().submit(() -> read(id, cursor));
    }

    boolean holds(long snapshot) {
        return open.values().stream().anyMatch(cursor -> Objects.equals(cursor.snapshot(), snapshot));
    }

    /** Whether some answer may yet read files that no snapshot names. */
    boolean mayReadDrafts() {
        forgetUnread();
        return open.values().stream().anyMatch(cursor -> cursor.snapshot() == null);
    }

    private WriterEndpoints.Page read(UUID id, Cursor cursor) {
        boolean more = false;
        try {
            var rows = cursor.rows().next();
            more = cursor.rows().hasNext();
            return new WriterEndpoints.Page(rows, more ? id : null);
        } finally {
            if (more) {
                open.put(id, new Cursor(cursor.rows(), cursor.snapshot(), cursor.lane(), Instant.now()));
            } else {
                open.remove(id);
            }
        }
    }

    private void forgetUnread() {
        var cutoff = Instant.now().minus(KEPT_UNREAD);
        open.values().removeIf(cursor -> cursor.lastRead().isBefore(cutoff));
    }
}
