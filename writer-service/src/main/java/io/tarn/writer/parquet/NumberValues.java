package io.tarn.writer.parquet;

import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Page values that come in a {@link LongVector}. */
final class NumberValues extends PageValues {
    private long[] values = new long[0];
    private byte[] plain = new byte[0];
    private long[] entries = new long[0];
    private int entryCount;
    /** An entry's index plus one, by hash. */
    private short[] slots = new short[0];

    private long nans;
    private double lowest = Double.POSITIVE_INFINITY;
    private double highest = Double.NEGATIVE_INFINITY;

    NumberValues(PrimitiveType type, int fullBytes) {
        super(type, fullBytes);
    }

    @Override
    int add(Vector vector, int[] rows, int from, int to) {
        if (count + to - from > values.length) {
            values = Arrays.copyOf(values, Math.max(count + to - from, 2 * values.length));
        }
        var longs = (LongVector) vector;
        boolean hasNulls = longs.hasNulls();
        int next = count;
        for (int index = from; index < to; index++) {
            if (!hasNulls || !longs.isNull(rows[index])) {
                values[next++] = longs.get(rows[index]);
            }
        }
        count = next;
        return to;
    }

    @Override
    boolean isFull() {
        return count >= fullBytes / Long.BYTES;
    }

    @Override
    long heldBytes() {
        return (long) values.length * Long.BYTES + plain.length;
    }

    @Override
    void clear() {
        count = 0;
    }

    @Override
    void addBoundsTo(Statistics<?> statistics) {
        if (isFloating()) {
            addFloatingBoundsTo(statistics);
            return;
        }
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int index = 0; index < count; index++) {
            min = Math.min(min, values[index]);
            max = Math.max(max, values[index]);
        }
        for (long bound : new long[] {min, max}) {
            switch (type.getPrimitiveTypeName()) {
                case BOOLEAN -> statistics.updateStats(bound != 0);
                case INT32 -> statistics.updateStats((int) bound);
                default -> statistics.updateStats(bound);
            }
        }
    }

    private void addFloatingBoundsTo(Statistics<?> statistics) {
        boolean single = type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        int pageNans = 0;
        for (int index = 0; index < count; index++) {
            double value = single ? Float.intBitsToFloat((int) values[index]) : Double.longBitsToDouble(values[index]);
            if (Double.isNaN(value)) {
                pageNans++;
            } else if (value <= min || value >= max) {
                min = Math.min(min, value);
                max = Math.max(max, value);
            }
        }
        nans += pageNans;
        lowest = Math.min(lowest, min);
        highest = Math.max(highest, max);
        // A bound of NaN tells Parquet's readers not to skip by this page.
        for (double bound : new double[] {pageNans < count ? min : Double.NaN, pageNans == 0 ? max : Double.NaN}) {
            if (single) {
                statistics.updateStats((float) bound);
            } else {
                statistics.updateStats(bound);
            }
        }
    }

    @Override
    Optional<FieldMetrics<?>> metrics(long all, long nulls) {
        int id = type.getId().intValue();
        if (!isFloating()) {
            return Optional.empty();
        } else if (lowest > highest) {
            return Optional.of(new FieldMetrics<>(id, all, nulls, nans));
        } else if (type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT) {
            return Optional.of(new FieldMetrics<>(id, all, nulls, nans, (float) lowest, (float) highest));
        }
        return Optional.of(new FieldMetrics<>(id, all, nulls, nans, lowest, highest));
    }

    @Override
    BytesInput plain() {
        return plain(values, count);
    }

    @Override
    void startDictionary(int mostEntries) {
        entries = new long[mostEntries];
        slots = new short[Integer.highestOneBit(mostEntries) * 4];
        entryCount = 0;
    }

    @Override
    int lookUp(SmallInts into) {
        int mask = slots.length - 1;
        for (int index = 0; index < count; index++) {
            long value = values[index];
            int slot = (int) ((value * 0x9E3779B97F4A7C15L) >>> 48) & mask;
            while (slots[slot] != 0 && entries[slots[slot] - 1] != value) {
                slot = (slot + 1) & mask;
            }
            if (slots[slot] == 0) {
                if (entryCount == entries.length) {
                    return -1;
                }
                entries[entryCount++] = value;
                slots[slot] = (short) entryCount;
            }
            into.add(slots[slot] - 1);
        }
        return entryCount;
    }

    @Override
    BytesInput plainDictionary(int size) {
        return plain(entries, size);
    }

    /** Valid until the next call. */
    private BytesInput plain(long[] source, int size) {
        if (plain.length < size * Long.BYTES) {
            plain = new byte[size * Long.BYTES];
        }
        int length = switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> putBits(source, size);
            case INT32, FLOAT -> putInts(source, size);
            default -> putLongs(source, size);
        };
        return BytesInput.from(plain, 0, length);
    }

    private int putBits(long[] source, int size) {
        int length = Math.ceilDiv(size, Byte.SIZE);
        Arrays.fill(plain, 0, length, (byte) 0);
        for (int index = 0; index < size; index++) {
            plain[index >> 3] |= (byte) (source[index] << (index & 7));
        }
        return length;
    }

    private int putInts(long[] source, int size) {
        for (int index = 0; index < size; index++) {
            INT.set(plain, index * Integer.BYTES, (int) source[index]);
        }
        return size * Integer.BYTES;
    }

    private int putLongs(long[] source, int size) {
        ByteBuffer.wrap(plain).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(source, 0, size);
        return size * Long.BYTES;
    }

    private boolean isFloating() {
        var physical = type.getPrimitiveTypeName();
        return physical == PrimitiveTypeName.FLOAT || physical == PrimitiveTypeName.DOUBLE;
    }
}
