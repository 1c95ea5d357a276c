package io.tarn.common.stream;

import io.tarn.common.definition.ConnectionSpec;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table's name. Those that Tarn makes are safe for every engine.
 *
 * @param connection that of an outside catalog; null for the lake
 * @param namespace in an outside catalog, its levels joined by dots
 */
public record TableName(@Nullable String connection, String namespace, String table) {
    public TableName {
        connection = ConnectionSpec.LAKE.equals(connection) ? null : connection;
    }

    public TableName(String namespace, String table) {
        this(null, namespace, table);
    }

    /** The table of this name in the catalog of another connection. */
    public TableName in(@Nullable String catalog) {
        return new TableName(catalog, namespace, table);
    }

    /** All that comes before the table's own name. */
    public String qualifier() {
        return connection == null ? namespace : connection + "." + namespace;
    }

    public TableIdentifier identifier() {
        return TableIdentifier.of(namespace, table);
    }

    @Override
    public String toString() {
        return qualifier() + "." + table;
    }
}
