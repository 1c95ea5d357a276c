package io.tarn.query.load.feed;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one run takes.
 *
 * @param description for people
 * @param rows null if only the position moves
 * @param objects the ETag of each S3 object in it, by key
 */
public record Delivery(String description, @Nullable Rows rows, Position after, Map<String, String> objects) {
    /** About how much a run takes, unless one object is larger. ClickHouse holds that much in memory. */
    public static final long USUAL_BYTES = 256L << 20;
}
