package io.tarn.cdc.ddl;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a logged statement did to one table or database. */
public sealed interface SchemaChange {
    /** @param definition null unless every part of it is certain, and the table starts empty */
    record Created(SourceName name, @Nullable TableDefinition definition, boolean ifNotExists)
            implements SchemaChange {}

    /**
     * @param formerNames new name to old, for each column that was there before
     * @param keepsRows whether it is proven that no row is gone, that the old columns' values in the lake stay as they
     *     are up to a promotion that Iceberg allows, and that new columns are null
     * @param keepsUnmapped false if dates that do not exist may have changed: a lax ALTER that copies a table turns
     *     those that its session would not accept into zero dates
     */
    record Altered(
            SourceName name,
            TableDefinition after,
            Map<String, String> formerNames,
            boolean keepsRows,
            boolean keepsUnmapped)
            implements SchemaChange {
        public String nameAfter(String formerName) {
            return formerNames.entrySet().stream()
                    .filter(names -> names.getValue().equalsIgnoreCase(formerName))
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElse(formerName);
        }
    }

    record Renamed(SourceName from, SourceName to) implements SchemaChange {}

    record Dropped(SourceName name) implements SchemaChange {}

    record DatabaseDropped(String database) implements SchemaChange {}

    record Truncated(SourceName name) implements SchemaChange {}

    /** DML logged as SQL has written the table, if there is one of that name, and has fired its triggers. */
    record Written(SourceName name) implements SchemaChange {
        public static final String REASON = "a session logged a change to its database as SQL, not as rows";
    }

    /** The call of a stored function was logged as SQL, and may have written any table. */
    record Untraceable() implements SchemaChange {}

    /**
     * The table, if there is one of that name, may have changed in a way that cannot be followed.
     *
     * @param reason for users; it quotes no literal
     */
    record Unknown(SourceName name, String reason) implements SchemaChange {}
}
