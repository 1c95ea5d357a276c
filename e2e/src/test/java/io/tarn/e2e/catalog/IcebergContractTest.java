package io.tarn.e2e.catalog;

import java.util.Map;
import org.apache.iceberg.catalog.CatalogTests;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The suite that Iceberg runs on its own catalogs. */
final class IcebergContractTest extends CatalogTests<RESTCatalog> {
    // One check reads a location as a URI, so there is no space in this one.
    @RegisterExtension
    static final ContractCatalog CATALOG = new ContractCatalog(
            "warehouse",
            Map.of(
                    "table-default.default-key1", "catalog-default-key1",
                    "table-default.default-key2", "catalog-default-key2",
                    "table-default.override-key3", "catalog-default-key3",
                    "table-override.override-key3", "catalog-override-key3",
                    "table-override.override-key4", "catalog-override-key4"));

    @Override
    protected RESTCatalog catalog() {
        return CATALOG.client;
    }

    @Override
    protected RESTCatalog initCatalog(String name, Map<String, String> properties) {
        return CATALOG.server.client(name, properties);
    }

    @Override
    protected String baseTableLocation(TableIdentifier table) {
        return CATALOG.warehouse() + "/" + table.namespace() + "/" + table.name();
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
