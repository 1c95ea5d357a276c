package io.tarn.e2e.catalog;

import static java.util.stream.Collectors.joining;

import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.view.ViewCatalogTests;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** The suite that Iceberg runs on its own catalogs' views. */
final class IcebergViewContractTest extends ViewCatalogTests<RESTCatalog> {
    private static RunningCatalog server;
    private static RESTCatalog client;

    private final String folder = server.services.warehouse().location() + "/views/" + Rig.newName("test");

    @BeforeAll
    static void start() {
        server = new RunningCatalog();
        client = server.client(
                "tarn",
                Map.of(
                        "rest-page-size", "2",
                        "view-default.key1", "catalog-default-key1",
                        "view-default.key2", "catalog-default-key2",
                        "view-default.key3", "catalog-default-key3",
                        "view-override.key3", "catalog-override-key3",
                        "view-override.key4", "catalog-override-key4"));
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
    protected Catalog tableCatalog() {
        return client;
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
