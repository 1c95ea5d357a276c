package io.tarn.writer.index;

import static java.util.Objects.requireNonNull;

import io.tarn.common.batch.Batch;
import io.tarn.writer.parquet.Selection;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;

/** Builds a {@link FileIndex} from a data file's rows, in their order. It holds one run at a time. */
public final class IndexWriter implements AutoCloseable {
    private static final int RUN_ROWS = (1 << 19) - 2 * Batch.FULL_ROWS;

    private final KeyCodec codec;
    private final Path target;
    private final Path unfinished;
    private final FileChannel file;
    private final CRC32C checksum = new CRC32C();
    private final Keys keys = new Keys();
    private int written;

    IndexWriter(KeyCodec codec, Path target) throws IOException {
        this.codec = codec;
        this.target = target;
        var folder = requireNonNull(target.getParent());
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        unfinished = Path.of(target + "." + Thread.currentThread().threadId());
        file = FileChannel.open(
                unfinished, StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.WRITE);
    }

    /** @param batch has just the codec's columns */
    public void add(Batch batch, Selection selection) throws IOException {
        codec.encode(batch, selection, keys);
        if (keys.size() >= RUN_ROWS) {
            endRun();
        }
    }

    public long heldBytes() {
        return (long) (keys.high.length + keys.low.length) * Long.BYTES;
    }

    public void finish() throws IOException {
        endRun();
        write(ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, ~checksum.getValue()));
        file.close();
        Files.move(unfinished, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        if (file.isOpen()) {
            file.close();
            Files.deleteIfExists(unfinished);
        }
    }

    private void endRun() throws IOException {
        var run = SortedRun.serialize(written, keys);
        checksum.update(run.duplicate());
        write(run);
        written += keys.size();
        keys.clear();
    }

    private void write(ByteBuffer bytes) throws IOException {
        // The JDK copies what it is given to native memory that it keeps for the thread.
        int end = bytes.limit();
        while (bytes.position() < end) {
            file.write(bytes.limit(Math.min(end, bytes.position() + (1 << 18))));
        }
    }
}
