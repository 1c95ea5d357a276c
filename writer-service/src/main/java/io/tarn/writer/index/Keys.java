package io.tarn.writer.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growing list of 128-bit keys. The low halves take no room while they are all 0, as those of integer keys are. */
public final class Keys {
    private static final int DIGIT_BITS = 11;
    private static final int FEW = 32;

    long[] high = new long[8];
    long[] low = new long[0];
    private int size;

    public int size() {
        return size;
    }

    public long high(int index) {
        return high[index];
    }

    public long low(int index) {
        return low.length == 0 ? 0 : low[index];
    }

    public void add(long highHalf, long lowHalf) {
        if (size == high.length) {
            high = Arrays.copyOf(high, 2 * size);
        }
        if (lowHalf != 0 || low.length > 0) {
            if (low.length < high.length) {
                low = Arrays.copyOf(low, high.length);
            }
            low[size] = lowHalf;
        }
        high[size++] = highHalf;
    }

    public void clear() {
        size = 0;
    }

    /** Sorts by the high halves. Returns where each key was before, or null if none has moved. */
    public int @Nullable [] sort() {
        int ordered = 1;
        while (ordered < size && high[ordered - 1] <= high[ordered]) {
            ordered++;
        }
        if (ordered >= size) {
            return null;
        }
        var origins = new int[size];
        Arrays.setAll(origins, index -> index);
        origins = size <= FEW ? insertionSort(origins) : radixSort(origins);
        if (low.length > 0) {
            var moved = new long[high.length];
            for (int index = 0; index < size; index++) {
                moved[index] = low[origins[index]];
            }
            low = moved;
        }
        return origins;
    }

    private int[] insertionSort(int[] origins) {
        for (int next = 1; next < size; next++) {
            long key = high[next];
            int index = next;
            for (; index > 0 && high[index - 1] > key; index--) {
                high[index] = high[index - 1];
                origins[index] = origins[index - 1];
            }
            high[index] = key;
            origins[index] = next;
        }
        return origins;
    }

    private int[] radixSort(int[] unsorted) {
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int index = 0; index < size; index++) {
            min = Math.min(min, high[index]);
            max = Math.max(max, high[index]);
        }
        var origins = unsorted;
        var spareKeys = new long[high.length];
        var spareOrigins = new int[size];
        for (int shift = 0; shift < Long.SIZE - Long.numberOfLeadingZeros(max - min); shift += DIGIT_BITS) {
            distribute(min, shift, origins, spareKeys, spareOrigins);
            var usedKeys = high;
            var usedOrigins = origins;
            high = spareKeys;
            origins = spareOrigins;
            spareKeys = usedKeys;
            spareOrigins = usedOrigins;
        }
        return origins;
    }

    private void distribute(long min, int shift, int[] origins, long[] keysOut, int[] originsOut) {
        int mask = (1 << DIGIT_BITS) - 1;
        var starts = new int[mask + 2];
        for (int index = 0; index < size; index++) {
            starts[((int) ((high[index] - min) >>> shift) & mask) + 1]++;
        }
        for (int digit = 0; digit < mask; digit++) {
            starts[digit + 1] += starts[digit];
        }
        for (int index = 0; index < size; index++) {
            int target = starts[(int) ((high[index] - min) >>> shift) & mask]++;
            keysOut[target] = high[index];
            originsOut[target] = origins[index];
        }
    }
}
