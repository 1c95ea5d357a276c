package io.tarn.writer.table;

import io.tarn.writer.index.KeyMap;
import java.util.Arrays;
import java.util.BitSet;
import org.roaringbitmap.RoaringBitmap;

/** Buffered rows by key. The rows with one key form a chain, the newest first. */
final class RowChains {
    private final KeyMap newest = new KeyMap();
    private int[] earlier = new int[0];

    /** The number of the first row that it has not been given. */
    int end;

    void push(long high, long low, int row) {
        link(row, newest.put(high, low, row));
    }

    /** Takes the key's newest row out, and returns it or {@link KeyMap#ABSENT}. */
    int pop(long high, long low) {
        int row = newest.get(high, low);
        if (row != KeyMap.ABSENT) {
            newest.put(high, low, earlier[row]);
        }
        return row;
    }

    /** A pop and a push in one look-up. */
    int replace(long high, long low, int row) {
        int old = newest.put(high, low, row);
        link(row, old == KeyMap.ABSENT ? old : earlier[old]);
        return old;
    }

    /** Adds the key's live rows, and unlinks dead ones so that a row changed again and again stays cheap. */
    void collect(long high, long low, BitSet dead, RoaringBitmap into) {
        for (int row = newest.get(high, low); row != KeyMap.ABSENT; row = earlier[row]) {
            if (!dead.get(row)) {
                into.add(row);
            }
            while (earlier[row] != KeyMap.ABSENT && dead.get(earlier[row])) {
                earlier[row] = earlier[earlier[row]];
            }
        }
    }

    long byteSize() {
        return newest.byteSize() + (long) earlier.length * Integer.BYTES;
    }

    private void link(int row, int before) {
        if (row >= earlier.length) {
            earlier = Arrays.copyOf(earlier, Math.max(16, 2 * row));
        }
        earlier[row] = before;
    }
}
