package io.tarn.cdc.verify;

import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * Adds up the source's rows and takes away the lake's, for each range of hashed keys. Each key's share is set aside on
 * disk, so a range that does not come to zero can name its keys without either side being read again.
 */
final class Checksums {
    private static final long ROWS_PER_RANGE = 500_000;
    private static final int MOST_RANGES = 4_096;
    private static final int BUFFER_BYTES = 16 << 10;
    private static final int ENTRY_BYTES = 2 * Long.BYTES;

    private final Path folder;
    private final long[] sums;
    private final ByteBuffer[] unwritten;

    /** @param folder for its files, which the caller removes */
    Checksums(Path folder, long estimatedRows) {
        this.folder = folder;
        sums = new long[Math.clamp(estimatedRows / ROWS_PER_RANGE, 8, MOST_RANGES)];
        unwritten = new ByteBuffer[sums.length];
        Arrays.setAll(unwritten, _ -> ByteBuffer.allocate(ENTRY_BYTES));
    }

    /** @param sign 1 for the source, -1 for the lake */
    synchronized void add(long[] keys, long[] rows, int sign) {
        for (int row = 0; row < keys.length; row++) {
            int range = Math.floorMod(keys[row], sums.length);
            sums[range] += sign * rows[row];
            room(range).putLong(keys[row]).putLong(sign * rows[row]);
        }
    }

    synchronized void forEachDifferingKey(LongConsumer keys) {
        for (int range = 0; range < sums.length; range++) {
            if (sums[range] != 0) {
                var byKey = new Long2LongOpenHashMap();
                addUp(read(range), byKey);
                addUp(unwritten[range].duplicate().flip(), byKey);
                byKey.keySet().forEach(keys);
            }
        }
    }

    private static void addUp(ByteBuffer entries, Long2LongOpenHashMap byKey) {
        while (entries.hasRemaining()) {
            long key = entries.getLong();
            long share = entries.getLong();
            if (byKey.addTo(key, share) + share == 0) {
                byKey.remove(key);
            }
        }
    }

    private ByteBuffer room(int range) {
        var buffer = unwritten[range];
        if (!buffer.hasRemaining() && buffer.capacity() < BUFFER_BYTES) {
            unwritten[range] = ByteBuffer.allocate(buffer.capacity() * 2).put(buffer.flip());
        } else if (!buffer.hasRemaining()) {
            try {
                Files.createDirectories(folder);
                try (var file =
                        Files.newByteChannel(file(range), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                    for (buffer.flip(); buffer.hasRemaining(); ) {
                        file.write(buffer);
                    }
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            buffer.clear();
        }
        return unwritten[range];
    }

    private ByteBuffer read(int range) {
        try {
            return ByteBuffer.wrap(Files.exists(file(range)) ? Files.readAllBytes(file(range)) : new byte[0]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path file(int range) {
        return folder.resolve(Integer.toString(range));
    }
}
