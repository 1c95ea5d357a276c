package io.tarn.writer.index;

/** A hash map from 128-bit keys to ints. A key and its value lie side by side, so a look-up misses the cache once. */
public final class KeyMap {
    public static final int ABSENT = -1;

    private static final int STRIDE = 3;
    /** Added to each value, so that 0 marks a free slot. */
    private static final int BIAS = 2;

    private long[] slots = new long[16 * STRIDE];
    private int mask = 15;
    private int size;

    public int get(long high, long low) {
        return Math.max(ABSENT, (int) slots[find(high, low) + 2] - BIAS);
    }

    /** Returns the value that the key had. */
    public int put(long high, long low, int value) {
        int at = find(high, low);
        int old = (int) slots[at + 2];
        slots[at + 2] = (long) value + BIAS;
        if (old == 0) {
            slots[at] = high;
            slots[at + 1] = low;
            if (++size > mask - mask / 4) {
                grow();
            }
        }
        return Math.max(ABSENT, old - BIAS);
    }

    public int size() {
        return size;
    }

    public long byteSize() {
        return (long) slots.length * Long.BYTES;
    }

    private int find(long high, long low) {
        long mixed = (high ^ (high >>> 32)) * 0x9E3779B97F4A7C15L + low * 0xC2B2AE3D27D4EB4FL;
        // The top bits keep their order when the table doubles, so growing writes memory in order.
        int slot = (int) (mixed >>> Long.numberOfLeadingZeros(mask));
        while (slots[slot * STRIDE + 2] != 0 && (slots[slot * STRIDE] != high || slots[slot * STRIDE + 1] != low)) {
            slot = (slot + 1) & mask;
        }
        return slot * STRIDE;
    }

    private void grow() {
        var old = slots;
        slots = new long[2 * old.length];
        mask = 2 * mask + 1;
        for (int from = 0; from < old.length; from += STRIDE) {
            if (old[from + 2] != 0) {
                int at = find(old[from], old[from + 1]);
                slots[at] = old[from];
                slots[at + 1] = old[from + 1];
                slots[at + 2] = old[from + 2];
            }
        }
    }
}
