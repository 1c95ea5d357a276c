package io.tarn.common.outside;

import java.io.Closeable;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** What every kind of catalog can answer. */
interface Client extends Closeable {
    /** Those directly below. */
    List<Namespace> namespacesIn(Namespace parent);

    List<String> tablesIn(Namespace namespace);

    Optional<OutsideTable> load(TableIdentifier table);
}
