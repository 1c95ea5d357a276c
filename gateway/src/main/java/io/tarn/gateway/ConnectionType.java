package io.tarn.gateway;

import io.tarn.common.definition.ConnectionSpec;

/** What the API does with the connections of one {@code type}. */
interface ConnectionType {
    String TEST = "Tests a connection.";
    String DATABASES = "Lists the databases of MySQL or ClickHouse, or the namespaces of an Iceberg catalog.";
    String TABLES = "Lists the tables in a database or namespace.";

    /** Fails with the cause unless the server takes this definition, which is of this type and not stored yet. */
    void logIn(ConnectionSpec spec);

    /** Paths are below {@code /connections/:name}. Types may share one. */
    void register(Routes calls);
}
