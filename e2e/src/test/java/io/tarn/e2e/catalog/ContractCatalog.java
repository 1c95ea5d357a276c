package io.tarn.e2e.catalog;

import io.tarn.common.service.WarehouseSettings;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A catalog and its client for one of Iceberg's own suites. Each test finds it empty. */
final class ContractCatalog implements BeforeAllCallback, BeforeEachCallback, AfterAllCallback {
    RunningCatalog server;
    RESTCatalog client;

    private final String folder;
    private final Map<String, String> properties = new HashMap<>(Map.of("rest-page-size", "2"));

    /** @param properties those that the suite expects of its client */
    ContractCatalog(String folder, Map<String, String> properties) {
        this.folder = folder;
        this.properties.putAll(properties);
    }

    String warehouse() {
        return server.services.warehouse().location();
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        server = new RunningCatalog(
                Rig.newPostgresDatabase(),
                WarehouseSettings.local(Rig.newFolder("catalog").resolve(folder)));
        client = server.client("tarn", properties);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        server.empty();
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        client.close();
        server.close();
    }
}
