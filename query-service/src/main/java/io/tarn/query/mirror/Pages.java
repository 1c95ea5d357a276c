package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.WriterEndpoints.Page;
import io.tarn.query.clickhouse.Reply;
import io.tarn.query.clickhouse.RowBinary;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** A session's answers that have further pages. */
final class Pages {
    private static final Duration KEPT_UNREAD = Duration.ofHours(1);
    private static final int MOST_OPEN = 256;
    private static final Wire TEXT = Wire.of("string");

    private final Server server;
    private final Path scratch;
    private final Map<UUID, Cursor> open = new ConcurrentHashMap<>();
    private final Map<UUID, Instant> lastRead = new ConcurrentHashMap<>();

    private record Cursor(InputStream source, RowBinary rows, List<Column> columns, UnaryOperator<Batch> filter) {}

    Pages(Server server, Path scratch) {
        this.server = server;
        this.scratch = scratch;
    }

    Page scan(Store store) {
        var columns = store.blueprint().columns();
        return first(
                ask(columns, new RowQueries(store, List.of(), null, 0).current(null)),
                columns,
                UnaryOperator.identity());
    }

    /** The stream may do much between two pages, and ClickHouse does not wait for a slow reader. So the answer is fetched whole. */
    Page find(RowQueries queries, Lookup lookup) {
        var finder = new Finder(lookup, queries.store().blueprint());
        try (var reply = ask(finder.fetched(), queries.current(finder.condition()))) {
            return first(spool(reply), finder.fetched(), finder.filter());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Page next(UUID id) {
        var cursor = open.get(id);
        if (cursor == null) {
            throw Turns.broken("the answer %s has no further page".formatted(id));
        }
        boolean more = false;
        try {
            lastRead.put(id, Instant.now());
            var rows = cursor.filter().apply(read(cursor));
            more = cursor.rows().hasMore();
            return new Page(rows, more ? id : null);
        } finally {
            if (!more) {
                close(id);
            }
        }
    }

    void close() {
        open.keySet().forEach(this::close);
    }

    private Reply ask(List<Column> columns, String rows) {
        return server.rowBinary("SELECT %s, %s FROM (%s)"
                .formatted(columns.stream().map(Column::readable).collect(joining(", ")), Unmapped.COLUMN, rows));
    }

    private Page first(InputStream source, List<Column> columns, UnaryOperator<Batch> filter) {
        var id = UUID.randomUUID();
        open.put(id, new Cursor(source, new RowBinary(source), columns, filter));
        var cutoff = Instant.now().minus(KEPT_UNREAD);
        lastRead.entrySet().stream()
                .filter(read -> read.getValue().isBefore(cutoff))
                .map(Map.Entry::getKey)
                .forEach(this::close);
        if (open.size() > MOST_OPEN) {
            close(id);
            throw Turns.broken("%d answers were left unread".formatted(MOST_OPEN));
        }
        return next(id);
    }

    private static Batch read(Cursor cursor) {
        var in = cursor.rows();
        var wires = cursor.columns().stream().map(Column::wire).toList();
        var vectors = wires.stream().map(wire -> wire.type().newVector(0)).toList();
        var unmapped = new BytesVector(0);
        for (long end = in.consumed() + Batch.FULL_BYTES;
                unmapped.size() < Batch.FULL_ROWS && in.consumed() < end && in.hasMore(); ) {
            for (int column = 0; column < wires.size(); column++) {
                wires.get(column).read(in, vectors.get(column));
            }
            TEXT.read(in, unmapped);
        }
        return new Batch(vectors, unmapped.start(unmapped.size()) == 0 ? null : unmapped);
    }

    private InputStream spool(Reply reply) throws IOException {
        var start = reply.readNBytes(Batch.FULL_BYTES);
        if (start.length < Batch.FULL_BYTES) {
            return new ByteArrayInputStream(start);
        }
        var file = FileChannel.open(
                Files.createTempFile(scratch, "found", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        try {
            reply.transferTo(Channels.newOutputStream(file));
            return new SequenceInputStream(new ByteArrayInputStream(start), Channels.newInputStream(file.position(0)));
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private void close(UUID id) {
        lastRead.remove(id);
        var cursor = open.remove(id);
        try {
            if (cursor != null) {
                cursor.source().close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
