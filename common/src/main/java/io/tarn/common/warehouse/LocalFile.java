package io.tarn.common.warehouse;

import static org.apache.iceberg.Files.localInput;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A file that keeps its {@code file://} location, and is on the disk once it is closed, since a commit may then name it. */
record LocalFile(String location) implements InputFile, OutputFile {
    /** Engines take what follows the scheme as it is, so nothing is percent-decoded. */
    static Path path(String location) {
        return Path.of(location.startsWith("file:") ? location.substring("file:".length()) : location);
    }

    @Override
    public long getLength() {
        return path(location).toFile().length();
    }

    @Override
    public SeekableInputStream newStream() {
        return localInput(path(location).toFile()).newStream();
    }

    @Override
    public boolean exists() {
        return Files.exists(path(location));
    }

    @Override
    public PositionOutputStream create() {
        if (exists()) {
            throw new AlreadyExistsException("File already exists: %s", location);
        }
        return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
        var file = path(location).toFile();
        try {
            if (!file.getParentFile().isDirectory()) {
                Files.createDirectories(file.getParentFile().toPath());
            }
            return new DurableStream(new FileOutputStream(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public InputFile toInputFile() {
        return this;
    }

    @Override
    public String toString() {
        return location;
    }

    private static final class DurableStream extends PositionOutputStream {
        private final FileOutputStream file;
        private final BufferedOutputStream buffered;
        private long position;
        private boolean closed;

        DurableStream(FileOutputStream file) {
            this.file = file;
            buffered = new BufferedOutputStream(file, 32 * 1024);
        }

        @Override
        public long getPos() {
            return position;
        }

        @Override
        public void write(int value) throws IOException {
            buffered.write(value);
            position++;
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            buffered.write(bytes, offset, length);
            position += length;
        }

        @Override
        public void close() throws IOException {
            if (closed) {
                return;
            }
            closed = true;
            try (file) {
                buffered.flush();
                file.getFD().sync();
            }
        }
    }
}
