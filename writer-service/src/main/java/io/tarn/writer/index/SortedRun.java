package io.tarn.writer.index;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;

/**
 * The keys of a stretch of a data file, sorted by their high halves.
 *
 * @param low empty if all are 0
 * @param offsets of the rows from {@code firstPosition}; empty if the file is in key order
 */
record SortedRun(int firstPosition, LongBuffer high, LongBuffer low, IntBuffer offsets) {
    private static final int HEADER_BYTES = 4 * Integer.BYTES;

    /** Sorts the keys. */
    static ByteBuffer serialize(int firstPosition, Keys keys) {
        var origins = requireNonNullElse(keys.sort(), new int[0]);
        int lows = keys.low.length == 0 ? 0 : keys.size();
        var bytes =
                ByteBuffer.allocate(length(keys.size(), lows, origins.length)).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asIntBuffer().put(firstPosition).put(keys.size()).put(lows).put(origins.length);
        bytes.position(HEADER_BYTES)
                .asLongBuffer()
                .put(keys.high, 0, keys.size())
                .put(keys.low, 0, lows);
        bytes.position(HEADER_BYTES + (keys.size() + lows) * Long.BYTES)
                .asIntBuffer()
                .put(origins);
        return bytes.rewind();
    }

    /** Moves the buffer past the run, and copies nothing. */
    static SortedRun read(ByteBuffer bytes) {
        int start = bytes.position();
        int firstPosition = bytes.getInt();
        int size = bytes.getInt();
        int lows = bytes.getInt();
        int offsets = bytes.getInt();
        var longs = bytes.asLongBuffer();
        var ints = bytes.position(bytes.position() + (size + lows) * Long.BYTES).asIntBuffer();
        bytes.position(start + length(size, lows, offsets));
        return new SortedRun(firstPosition, longs.slice(0, size), longs.slice(size, lows), ints.slice(0, offsets));
    }

    private static int length(int size, int lows, int offsets) {
        return HEADER_BYTES + (size + lows + Math.ceilDiv(offsets, 2)) * Long.BYTES;
    }

    /** Walks both sorted lists at once, each leaping ahead to the other, so the shorter one sets the cost. */
    void match(Keys keys, FileIndex.Matches matches) {
        int size = high.limit();
        int entry = 0;
        int key = 0;
        while (key < keys.size() && entry < size) {
            long wanted = keys.high[key];
            long present = high.get(entry);
            if (present < wanted) {
                entry = leap(entry, wanted);
            } else if (present > wanted) {
                key = leap(keys, key, present);
            } else {
                key = offerEquals(keys, key, entry, matches);
            }
        }
    }

    /** A repeated key goes on from where its twin stopped. Returns the next key with another high half. */
    private int offerEquals(Keys keys, int firstKey, int firstEntry, FileIndex.Matches matches) {
        long value = keys.high[firstKey];
        int key = firstKey;
        for (int entry = firstEntry; key < keys.size() && keys.high[key] == value; key++) {
            if (key > firstKey && keys.low(key) != keys.low(key - 1)) {
                entry = firstEntry;
            }
            for (boolean done = matches.isDone(key);
                    !done && entry < high.limit() && high.get(entry) == value;
                    entry++) {
                done = (low.limit() == 0 ? 0 : low.get(entry)) == keys.low(key)
                        && matches.offer(key, firstPosition + (offsets.limit() == 0 ? entry : offsets.get(entry)));
            }
        }
        return key;
    }

    private int leap(int from, long wanted) {
        int below = from;
        int step = 1;
        for (; below + step < high.limit() && high.get(below + step) < wanted; step <<= 1) {
            below += step;
        }
        for (step >>= 1; step > 0; step >>= 1) {
            below += below + step < high.limit() && high.get(below + step) < wanted ? step : 0;
        }
        return below + 1;
    }

    private static int leap(Keys keys, int from, long wanted) {
        int below = from;
        int step = 1;
        for (; below + step < keys.size() && keys.high[below + step] < wanted; step <<= 1) {
            below += step;
        }
        for (step >>= 1; step > 0; step >>= 1) {
            below += below + step < keys.size() && keys.high[below + step] < wanted ? step : 0;
        }
        return below + 1;
    }
}
