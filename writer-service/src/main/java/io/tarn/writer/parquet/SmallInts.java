package io.tarn.writer.parquet;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.bitpacking.Packer;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;

/** A page's levels or dictionary ids, in Parquet's hybrid of run lengths and bit packing. */
final class SmallInts {
    private static final int GROUP = 8;

    private int[] values = new int[2 * GROUP];
    private int size;
    /** While all are the same, as the levels of a column without nulls are, only the first is stored. */
    private boolean uniform = true;

    static int[] decode(InputStream in, int highest, int count) throws IOException {
        var decoded = new int[count];
        if (highest > 0) {
            var decoder = new RunLengthBitPackingHybridDecoder(BytesUtils.getWidthFromMaxInt(highest), in);
            for (int index = 0; index < count; index++) {
                decoded[index] = decoder.readInt();
            }
        }
        return decoded;
    }

    int size() {
        return size;
    }

    void add(int value) {
        if (uniform || size + GROUP >= values.length) {
            repeat(value, 1);
        } else {
            values[size++] = value;
        }
    }

    void repeat(int value, int times) {
        if (uniform && (size == 0 || values[0] == value)) {
            values[0] = value;
        } else {
            reserve(times);
            if (uniform) {
                Arrays.fill(values, 1, size, values[0]);
                uniform = false;
            }
            Arrays.fill(values, size, size + times, value);
        }
        size += times;
    }

    void clear() {
        size = 0;
        uniform = true;
    }

    /** One run for the whole page: compression finds the rest. */
    BytesInput encode(int width) {
        if (uniform) {
            var value = ByteBuffer.allocate(Integer.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putInt(values[0]);
            return BytesInput.concat(
                    BytesInput.fromUnsignedVarInt(size << 1),
                    BytesInput.from(value.array(), 0, Math.ceilDiv(width, 8)));
        }
        int groups = Math.ceilDiv(size, GROUP);
        Arrays.fill(values, size, groups * GROUP, 0);
        var packer = Packer.LITTLE_ENDIAN.newBytePacker(width);
        var packed = new byte[groups * width];
        for (int group = 0; group < groups; group++) {
            packer.pack8Values(values, group * GROUP, packed, group * width);
        }
        return BytesInput.concat(BytesInput.fromUnsignedVarInt(groups << 1 | 1), BytesInput.from(packed));
    }

    private void reserve(int more) {
        if (size + more + GROUP > values.length) {
            values = Arrays.copyOf(values, Math.max(size + more + GROUP, 2 * values.length));
        }
    }
}
