package io.tarn.common.outside;

import io.tarn.common.warehouse.OutsideFiles;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** What a catalog that commits atomically can do besides. Each call changes the catalog wholly or not at all. */
public interface Committer {
    /** Applies only while the table is still as it was loaded. */
    record Update(OutsideTable table, List<MetadataUpdate> changes) {}

    /** With the connection's own keys, since a table's files are written before the table exists. */
    OutsideFiles files();

    String proposedLocation(TableIdentifier table);

    /** Whether {@link #update} takes several tables at once. */
    boolean hasMultiTableCommits();

    /**
     * Creates a missing namespace too, and keeps the ids of fields and specs.
     *
     * @param changes those that lead from nothing to the table
     */
    void create(TableIdentifier table, List<MetadataUpdate> changes);

    void update(List<Update> tables);

    void rename(TableIdentifier from, TableIdentifier to);

    /** Leaves the files. */
    void drop(TableIdentifier table);

    /** @param base null for a table that does not exist yet */
    static TableMetadata applied(@Nullable TableMetadata base, List<MetadataUpdate> changes) {
        var builder = base == null ? TableMetadata.buildFromEmpty() : TableMetadata.buildFrom(base);
        changes.forEach(change -> change.applyTo(builder));
        return builder.build();
    }

    /** Empty if Iceberg refuses the changes. */
    static Optional<TableMetadata> tried(@Nullable TableMetadata base, List<MetadataUpdate> changes) {
        try {
            return Optional.of(applied(base, changes));
        } catch (ValidationException | IllegalArgumentException _) {
            return Optional.empty();
        }
    }
}
