package io.tarn.e2e.catalog;

import io.tarn.common.service.WarehouseSettings;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.catalog.CatalogTests;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** The suite that Iceberg runs on its own catalogs. */
final class IcebergContractTest extends CatalogTests<RESTCatalog> {
    private static RunningCatalog server;
    private static RESTCatalog client;

    @BeforeAll
    static void start() {
        // One check reads a location as a URI, so there is no space in this one.
        server = new RunningCatalog(Rig.newPostgresDatabase(), WarehouseSettings.local(Rig.newFolder("warehouse")));
        client = server.client(
                "tarn",
                Map.of(
                        "rest-page-size", "2",
                        "table-default.default-key1", "catalog-default-key1",
                        "table-default.default-key2", "catalog-default-key2",
                        "table-default.override-key3", "catalog-default-key3",
                        "table-override.override-key3", "catalog-override-key3",
                        "table-override.override-key4", "catalog-override-key4"));
    }

    @AfterAll
    static void stop() throws IOException {
        client.close();
        server.close();
    }

    @BeforeEach
    void emptyTheCatalog() {
        server.empty();
    }

    @Override
    protected RESTCatalog catalog() {
        return client;
    }

    @Override
    protected RESTCatalog initCatalog(String name, Map<String, String> properties) {
        return server.client(name, properties);
    }

    @Override
    protected String baseTableLocation(TableIdentifier table) {
        return server.services.warehouse().location() + "/" + table.namespace() + "/" + table.name();
    }

    @Override
    protected boolean requiresNamespaceCreate() {
        return true;
    }

    @Override
    protected boolean supportsNestedNamespaces() {
        return true;
    }

    @Override
    protected boolean supportsServerSideRetry() {
        return true;
    }

    @Override
    protected boolean supportsVariant() {
        return true;
    }
}
