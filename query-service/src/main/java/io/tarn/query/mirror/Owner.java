package io.tarn.query.mirror;

import io.tarn.query.clickhouse.Quote;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The mark that a stream leaves in the comment of all that it makes in ClickHouse.
 *
 * @param id tells it from a stream of the same name in another Tarn
 */
record Owner(String stream, String id, @Nullable String cluster) {
    static final String PREFIX = "Tarn mirror of ";

    private static final Pattern COMMENT = Pattern.compile("(?s)" + PREFIX + "(\\S+) (\\w+)(?: on (.*))?");

    static Optional<Owner> parse(String comment) {
        var parts = COMMENT.matcher(comment);
        return parts.matches()
                ? Optional.of(new Owner(parts.group(1), parts.group(2), parts.group(3)))
                : Optional.empty();
    }

    /** The clause, with a space before it. */
    String comment(@Nullable String onCluster) {
        return " COMMENT " + Quote.text(PREFIX + stream + " " + id + (onCluster == null ? "" : " on " + onCluster));
    }
}
