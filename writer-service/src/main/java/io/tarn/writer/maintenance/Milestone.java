package io.tarn.writer.maintenance;

import io.tarn.writer.commit.MetadataDraft;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The table properties that say when each kind of maintenance last changed a table. */
public enum Milestone {
    COMPACTION("tarn.compacted-at"),
    EXPIRY("tarn.expired-at"),
    PURGE("tarn.purged-at");

    private final String property;

    Milestone(String property) {
        this.property = property;
    }

    /** Null too if another engine has set the property to something else. */
    public @Nullable Instant of(TableMetadata table) {
        try {
            return Instant.parse(table.property(property, ""));
        } catch (DateTimeParseException _) {
            return null;
        }
    }

    void mark(MetadataDraft draft, Instant now) {
        draft.setProperty(property, now.truncatedTo(ChronoUnit.MILLIS).toString());
    }
}
