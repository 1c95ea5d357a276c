package io.tarn.common.warehouse;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * Sends a small file straight from memory, as most of a commit's files are. A larger one goes on to Iceberg's stream,
 * which stages it on the local disk.
 */
record S3Upload(OutputFile staged, S3Client client) implements OutputFile {
    private static final int MOST_IN_MEMORY = 8 << 20;

    @Override
    public PositionOutputStream create() {
        if (toInputFile().exists()) {
            throw new AlreadyExistsException("File already exists: %s", location());
        }
        return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
        return new Stream();
    }

    @Override
    public String location() {
        return staged.location();
    }

    @Override
    public InputFile toInputFile() {
        return staged.toInputFile();
    }

    private final class Stream extends PositionOutputStream {
        private final Bytes small = new Bytes();
        private @Nullable PositionOutputStream large;
        private long position;
        private boolean closed;

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int value) throws IOException {
            roomFor(1).write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            roomFor(length).write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
            if (closed) {
                return;
            }
            closed = true;
            if (large != null) {
                large.close();
                return;
            }
            var parts = location().split("/", 4);
            client.putObject(request -> request.bucket(parts[2]).key(parts[3]), small.asBody());
        }

        private OutputStream roomFor(int length) throws IOException {
            position += length;
            if (large == null && position > MOST_IN_MEMORY) {
                large = staged.createOrOverwrite();
                small.writeTo(large);
            }
            return large == null ? small : large;
        }
    }

    private static final class Bytes extends ByteArrayOutputStream {
        RequestBody asBody() {
            return RequestBody.fromContentProvider(
                    () -> new ByteArrayInputStream(buf, 0, count), count, "application/octet-stream");
        }
    }
}
