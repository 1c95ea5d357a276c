package io.tarn.e2e.catalog;

import io.tarn.catalog.CatalogService;
import io.tarn.cli.server.Ports;
import io.tarn.common.definition.Secret;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.service.Settings;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.service.WebSettings;
import io.tarn.e2e.RawHttp;
import io.tarn.e2e.rig.Rig;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.rest.RESTCatalog;

/** The catalog service alone, in this JVM, so that tests can reach it on the bus. */
final class RunningCatalog implements AutoCloseable {
    private static final Map<String, FileIO> WAREHOUSES = new ConcurrentHashMap<>();

    final ServiceContext services;

    /** Its warehouse has a space in its path. */
    RunningCatalog() {
        this(
                Rig.newPostgresDatabase(),
                WarehouseSettings.local(Rig.newFolder("catalog").resolve("ware house")));
    }

    RunningCatalog(String postgresUrl, WarehouseSettings warehouse) {
        var home = Rig.newFolder("catalog");
        services = ServiceContext.open(new Settings(
                home,
                Ports.LOOPBACK,
                Ports.free(),
                Ports.free(),
                WebSettings.PLAIN,
                new Secret(UUID.randomUUID().toString()),
                URI.create(postgresUrl),
                warehouse,
                new ClickHouseSettings(URI.create("http://" + Ports.LOOPBACK), "unused", new Secret(""), false)));
        services.vertx().deployVerticle(new CatalogService(services)).await();
        WAREHOUSES.put(url(), services.warehouse().io());
    }

    RunningCatalog secondInstance() {
        return new RunningCatalog(
                services.settings().postgres().toString(), services.settings().warehouse());
    }

    String url() {
        return "http://" + Ports.LOOPBACK + ":" + services.settings().catalogPort();
    }

    /** Iceberg's own client. */
    RESTCatalog client(String name, Map<String, String> properties) {
        var all = new HashMap<>(Map.of(
                "uri",
                url(),
                "token",
                services.settings().token().clearText(),
                "io-impl",
                ClientFiles.class.getName()));
        all.putAll(properties);
        var client = new RESTCatalog();
        client.initialize(name, all);
        return client;
    }

    RawHttp http() {
        return new RawHttp(url(), services.settings().token().clearText());
    }

    void empty() {
        services.database().update("DELETE FROM tables");
        services.database().update("DELETE FROM namespaces");
    }

    List<String> files(String folder) {
        var files = new ArrayList<String>();
        services.warehouse().list(folder).forEach(file -> files.add(file.location()));
        return files;
    }

    @Override
    public void close() {
        services.close();
    }

    /** Iceberg's client would need Hadoop for local files. */
    public static final class ClientFiles implements FileIO {
        private FileIO warehouse;

        @Override
        public void initialize(Map<String, String> properties) {
            warehouse = WAREHOUSES.get(properties.get("uri"));
        }

        @Override
        public InputFile newInputFile(String location) {
            return warehouse.newInputFile(location);
        }

        @Override
        public OutputFile newOutputFile(String location) {
            return warehouse.newOutputFile(location);
        }

        @Override
        public void deleteFile(String location) {
            warehouse.deleteFile(location);
        }
    }
}
