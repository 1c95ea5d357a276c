package io.tarn.writer.index;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Where each key is in one data file, deleted rows included: sorted runs and a checksum, mapped from local disk. */
public final class FileIndex {
    private final List<SortedRun> runs = new ArrayList<>();

    public interface Matches {
        boolean isDone(int key);

        /** Returns whether the key needs no further rows. */
        boolean offer(int key, int position);
    }

    private FileIndex(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            runs.add(SortedRun.read(bytes));
        }
    }

    /** Null if the file is missing or damaged, as it may be after a power cut: it is never synced. */
    static @Nullable FileIndex open(Path file) throws IOException {
        try (var channel = FileChannel.open(file)) {
            if (channel.size() < Long.BYTES) {
                return null;
            }
            var bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size())
                    .order(ByteOrder.LITTLE_ENDIAN);
            int end = bytes.limit() - Long.BYTES;
            long stored = bytes.getLong(end);
            var checksum = new CRC32C();
            checksum.update(bytes.limit(end));
            return stored == ~checksum.getValue() ? new FileIndex(bytes.rewind()) : null;
        } catch (NoSuchFileException _) {
            return null;
        }
    }

    public void match(Keys sorted, Matches matches) {
        for (SortedRun run : runs) {
            run.match(sorted, matches);
        }
    }
}
