package io.tarn.common.stream;

import org.apache.iceberg.catalog.TableIdentifier;

/** A lake table's name. Both parts are safe for every engine. */
public record TableName(String namespace, String table) {
    public TableIdentifier identifier() {
        return TableIdentifier.of(namespace, table);
    }

    @Override
    public String toString() {
        return namespace + "." + table;
    }
}
