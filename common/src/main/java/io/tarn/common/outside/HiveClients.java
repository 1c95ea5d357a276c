package io.tarn.common.outside;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.OutsideFiles;
import java.io.Closeable;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** Runs Iceberg's Hive catalog in a class loader of its own, since Hive and Hadoop bring old copies of many libraries. */
final class HiveClients {
    private static final Map<String, String> SETTINGS = Map.of(
            "hive.metastore.client.socket.timeout",
            Clients.TO_ANSWER.toSeconds() + "s",
            "hive.metastore.connect.retries",
            "1",
            // It would send the name of the user that Tarn runs as, for the metastore to own files with.
            "hive.metastore.execute.setugi",
            "false",
            "iceberg.hive.lock-timeout-ms",
            Long.toString(Clients.TO_ANSWER.toMillis()));

    private static @Nullable ClassLoader loader;

    private HiveClients() {}

    static Client open(String name, Map<String, String> properties) {
        try {
            var type = loader().loadClass("org.apache.hadoop.conf.Configuration");
            var configuration = type.getConstructor().newInstance();
            for (var setting : SETTINGS.entrySet()) {
                type.getMethod("set", String.class, String.class)
                        .invoke(configuration, setting.getKey(), setting.getValue());
            }
            var catalog = CatalogUtil.loadCatalog(CatalogUtil.ICEBERG_CATALOG_HIVE, name, properties, configuration);
            return new Metastore(catalog, (Closeable) catalog, OutsideFiles.with(properties));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Iceberg, Hive and Hadoop all look for classes through the thread. */
    static <T> T within(Supplier<T> work) {
        var thread = Thread.currentThread();
        var usual = thread.getContextClassLoader();
        thread.setContextClassLoader(loader());
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    private static synchronized ClassLoader loader() {
        if (loader == null) {
            try (var files = Files.list(folder())) {
                var jars = new ArrayList<URL>();
                for (Path jar : files.sorted().toList()) {
                    jars.add(jar.toUri().toURL());
                }
                loader = new URLClassLoader("hive", jars.toArray(URL[]::new), HiveClients.class.getClassLoader());
            } catch (IOException | URISyntaxException e) {
                throw new TarnException(
                        ErrorCode.UNAVAILABLE,
                        "Hive's libraries are missing (%s). Start Tarn with its script, or name their folder with -Dtarn.hive.libraries."
                                .formatted(e.getMessage()),
                        e);
            }
        }
        return loader;
    }

    /** The build puts it beside the other libraries. */
    private static Path folder() throws URISyntaxException {
        var named = System.getProperty("tarn.hive.libraries");
        var iceberg = Catalog.class.getProtectionDomain().getCodeSource().getLocation();
        return named == null ? Path.of(iceberg.toURI()).resolveSibling("hive") : Path.of(named);
    }
}
