package io.tarn.e2e.catalog;

import static java.util.stream.Collectors.joining;

import io.tarn.e2e.rig.Rig;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.view.ViewCatalogTests;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The suite that Iceberg runs on its own catalogs' views. */
final class IcebergViewContractTest extends ViewCatalogTests<RESTCatalog> {
    @RegisterExtension
    static final ContractCatalog CATALOG = new ContractCatalog(
            "ware house",
            Map.of(
                    "view-default.key1", "catalog-default-key1",
                    "view-default.key2", "catalog-default-key2",
                    "view-default.key3", "catalog-default-key3",
                    "view-override.key3", "catalog-override-key3",
                    "view-override.key4", "catalog-override-key4"));

    private final String folder = CATALOG.warehouse() + "/views/" + Rig.newName("test");

    @Override
    protected RESTCatalog catalog() {
        return CATALOG.client;
    }

    @Override
    protected Catalog tableCatalog() {
        return CATALOG.client;
    }

    @Override
    protected String viewLocation(String... paths) {
        return Stream.concat(Stream.of(folder), Stream.of(paths)).collect(joining("/"));
    }

    @Override
    protected boolean requiresNamespaceCreate() {
        return true;
    }

    @Override
    protected boolean supportsServerSideRetry() {
        return true;
    }
}
