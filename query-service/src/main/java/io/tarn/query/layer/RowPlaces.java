package io.tarn.query.layer;

import static java.util.stream.Collectors.joining;

import io.tarn.query.clickhouse.Quote;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Rows by their file and their position in it, as ClickHouse's columns {@code _file} and {@code _row_number} give them. */
record RowPlaces(Map<String, RoaringBitmap> byFile) {
    /** Positions travel in the text of a query. */
    static final int MOST = 1_000_000;

    static String fileName(String location) {
        return location.substring(location.lastIndexOf('/') + 1);
    }

    static String fileNames(Stream<String> locations) {
        return locations.map(location -> Quote.text(fileName(location))).collect(joining(","));
    }

    long count() {
        return byFile.values().stream()
                .mapToLong(RoaringBitmap::getLongCardinality)
                .sum();
    }

    /** Holds for just these rows. ClickHouse takes far longer to parse a list of numbers than their bytes. */
    String condition() {
        if (byFile.isEmpty()) {
            return "0";
        }
        var places = ByteBuffer.allocate(Math.toIntExact(count() * Long.BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        var offsets = new ArrayList<Long>();
        for (RoaringBitmap positions : byFile.values()) {
            long offset = (offsets.size() + 1L) << Integer.SIZE;
            offsets.add(offset);
            for (int position : positions.toArray()) {
                places.putLong(offset + position);
            }
        }
        return "transform(_file, [%s], %s, 0) + _row_number IN reinterpret(base64Decode('%s'), 'Array(Int64)')"
                .formatted(
                        fileNames(byFile.keySet().stream()),
                        offsets,
                        Base64.getEncoder().encodeToString(places.array()));
    }
}
