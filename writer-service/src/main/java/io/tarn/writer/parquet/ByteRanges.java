package io.tarn.writer.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;

/** Reads parts of a file, and keeps no stream open between reads. A small file is fetched once, whole. */
final class ByteRanges {
    private final InputFile file;
    private final long length;
    private final byte @Nullable [] whole;

    ByteRanges(InputFile file, long length, int mostInWhole) throws IOException {
        this.file = file;
        this.length = length;
        whole = length <= mostInWhole ? fetch(file, 0, (int) length) : null;
    }

    long length() {
        return length;
    }

    int heldBytes() {
        return whole == null ? 0 : whole.length;
    }

    byte[] read(long offset, int size) throws IOException {
        return whole == null ? fetch(file, offset, size) : Arrays.copyOfRange(whole, (int) offset, (int) offset + size);
    }

    /** The bytes from {@code start} to {@code end}, fetched {@code step} at a time. */
    Cursor cursor(long start, long end, int step) {
        return new Cursor(start, end, step);
    }

    private static byte[] fetch(InputFile file, long offset, int size) throws IOException {
        var bytes = new byte[size];
        IOUtil.readFully(file, offset, bytes, 0, size);
        return bytes;
    }

    final class Cursor extends InputStream {
        private final long end;
        private final int step;
        private long position;
        private byte[] block = new byte[0];
        private int used;

        private Cursor(long start, long end, int step) {
            this.position = start;
            this.end = end;
            this.step = step;
        }

        long position() {
            return position;
        }

        @Override
        public int read() throws IOException {
            fill(1);
            position++;
            return block[used++] & 0xFF;
        }

        @Override
        public int read(byte[] target, int offset, int size) throws IOException {
            fill(size);
            int count = Math.min(size, block.length - used);
            System.arraycopy(block, used, target, offset, count);
            used += count;
            position += count;
            return count;
        }

        private void fill(int wanted) throws IOException {
            if (used == block.length && wanted > 0) {
                if (position >= end) {
                    throw new EOFException("a column ends early");
                }
                block = ByteRanges.this.read(position, (int) Math.min(Math.max(step, wanted), end - position));
                used = 0;
            }
        }
    }
}
