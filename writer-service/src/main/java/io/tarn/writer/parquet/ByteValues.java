package io.tarn.writer.parquet;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Vector;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Page values that come in a {@link BytesVector}: text, binary and wide decimals. They are held plainly encoded. */
final class ByteValues extends PageValues {

    private static final VarHandle PREFIX = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    /** The bytes of each decimal; 0 where every value follows its length. */
    private final int fixedLength;

    private byte[] page = new byte[0];
    private int end;

    private byte[] dictionary = new byte[0];
    /** Where each entry starts in the dictionary, and where the last one ends. */
    private int[] entries = new int[0];

    private int entryCount;
    /** An entry's index plus one, by hash. */
    private short[] slots = new short[0];

    ByteValues(PrimitiveType type, int fullBytes) {
        super(type, fullBytes);
        fixedLength = type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY ? 0 : type.getTypeLength();
    }

    @Override
    int add(Vector vector, int[] rows, int from, int to) {
        var source = (BytesVector) vector;
        int index = from;
        while (index == from || (index < to && end < fullBytes)) {
            int row = rows[index++];
            int length = source.length(row);
            if (length > 0 || !source.isNull(row)) {
                append(source.bytes(), source.start(row), length);
            }
        }
        return index;
    }

    private void append(byte[] source, int start, int length) {
        // The spare bytes let a prefix be read past the last value.
        page = withRoom(page, end + Integer.BYTES + length + Long.BYTES);
        if (fixedLength == 0) {
            INT.set(page, end, length);
            System.arraycopy(source, start, page, end + Integer.BYTES, length);
            end += Integer.BYTES + length;
        } else {
            System.arraycopy(source, start + length - fixedLength, page, end, fixedLength);
            end += fixedLength;
        }
        count++;
    }

    @Override
    boolean isFull() {
        return end >= fullBytes;
    }

    @Override
    long heldBytes() {
        return (long) page.length + dictionary.length;
    }

    @Override
    void clear() {
        count = 0;
        end = 0;
    }

    /** Only a value whose first eight bytes reach a bound's is compared in full. */
    @Override
    void addBoundsTo(Statistics<?> statistics) {
        int header = fixedLength == 0 ? Integer.BYTES : 0;
        long signedOrder = fixedLength == 0 ? Long.MIN_VALUE : 0;
        long minPrefix = Long.MAX_VALUE;
        long maxPrefix = Long.MIN_VALUE;
        int min = header;
        int max = header;
        for (int start = header; start - header < end; start += lengthAt(start) + header) {
            int length = lengthAt(start);
            long mask = length >= Long.BYTES ? -1 : ~(-1L >>> (length * Byte.SIZE));
            long prefix = ((long) PREFIX.get(page, start) & mask) ^ signedOrder;
            if (prefix < minPrefix || (prefix == minPrefix && compare(start, min) < 0)) {
                minPrefix = prefix;
                min = start;
            }
            if (prefix > maxPrefix || (prefix == maxPrefix && compare(start, max) > 0)) {
                maxPrefix = prefix;
                max = start;
            }
        }
        statistics.updateStats(Binary.fromReusedByteArray(page, min, lengthAt(min)));
        statistics.updateStats(Binary.fromReusedByteArray(page, max, lengthAt(max)));
    }

    @Override
    Optional<FieldMetrics<?>> metrics(long values, long nulls) {
        return Optional.empty();
    }

    @Override
    BytesInput plain() {
        return BytesInput.from(page, 0, end);
    }

    @Override
    void startDictionary(int mostEntries) {
        entries = new int[mostEntries + 1];
        slots = new short[Integer.highestOneBit(mostEntries) * 4];
        entryCount = 0;
    }

    @Override
    int lookUp(SmallInts into) {
        int mask = slots.length - 1;
        for (int from = 0, to; from < end; from = to) {
            to = from + Integer.BYTES + (int) INT.get(page, from);
            int slot = (int) HASHER.hashBytesToLong(page, from, to - from) & mask;
            while (slots[slot] != 0
                    && !Arrays.equals(page, from, to, dictionary, entries[slots[slot] - 1], entries[slots[slot]])) {
                slot = (slot + 1) & mask;
            }
            if (slots[slot] == 0) {
                int start = entries[entryCount];
                if (entryCount + 1 == entries.length || start + to - from > fullBytes) {
                    return -1;
                }
                dictionary = withRoom(dictionary, start + to - from);
                System.arraycopy(page, from, dictionary, start, to - from);
                entries[++entryCount] = start + to - from;
                slots[slot] = (short) entryCount;
            }
            into.add(slots[slot] - 1);
        }
        return entryCount;
    }

    @Override
    BytesInput plainDictionary(int size) {
        return BytesInput.from(dictionary, 0, entries[size]);
    }

    private int lengthAt(int start) {
        return fixedLength == 0 ? (int) INT.get(page, start - Integer.BYTES) : fixedLength;
    }

    private int compare(int left, int right) {
        return Arrays.compareUnsigned(page, left, left + lengthAt(left), page, right, right + lengthAt(right));
    }

    private static byte[] withRoom(byte[] bytes, int needed) {
        return needed <= bytes.length ? bytes : Arrays.copyOf(bytes, Math.max(needed, 2 * bytes.length));
    }
}
