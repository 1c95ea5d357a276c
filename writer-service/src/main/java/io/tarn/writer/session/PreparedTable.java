package io.tarn.writer.session;

import io.tarn.common.catalog.CatalogEndpoints;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table's part in a commit, with all its files written.
 *
 * @param added the data files that come into the table
 * @param removed those that leave it
 * @param published the load that it publishes, if any
 */
record PreparedTable(
        CatalogEndpoints.TableCommit commit,
        Set<String> added,
        List<String> removed,
        @Nullable UUID published) {}
