package io.tarn.bench;

import static java.util.Objects.requireNonNull;

import io.tarn.common.definition.Secret;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.warehouse.Warehouse;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/**
 * Iceberg's reference REST adapter over its JDBC catalog, on Jetty as Iceberg runs it. It reads Tarn's settings, and has
 * as many connections to PostgreSQL as Tarn and the same code for files.
 */
public final class ReferenceCatalog {
    private ReferenceCatalog() {}

    public static void main(String[] arguments) throws Exception {
        Warehouse warehouse = Warehouse.open(warehouse());
        URI postgres = URI.create(setting("TARN_POSTGRES_URL"));
        String[] login = postgres.getUserInfo().split(":", 2);
        JdbcCatalog catalog = new JdbcCatalog(_ -> warehouse.io(), null, true);
        catalog.initialize(
                "reference",
                Map.of(
                        "uri",
                        "jdbc:postgresql://%s:%d%s?currentSchema=public"
                                .formatted(postgres.getHost(), postgres.getPort(), postgres.getPath()),
                        "jdbc.user",
                        login[0],
                        "jdbc.password",
                        login[1],
                        "jdbc.schema-version",
                        "V1",
                        "clients",
                        "8",
                        "warehouse",
                        warehouse.location() + "/reference"));
        ServletContextHandler servlets = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
        servlets.addServlet(new RESTCatalogServlet(new RESTCatalogAdapter(catalog)), "/*");
        Server jetty =
                new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0])));
        jetty.setHandler(servlets);
        jetty.start();
        jetty.join();
    }

    private static WarehouseSettings warehouse() {
        if (System.getenv("TARN_S3_ENDPOINT") == null) {
            return WarehouseSettings.local(Path.of(setting("TARN_HOME"), "warehouse"));
        }
        return new WarehouseSettings(
                setting("TARN_WAREHOUSE"),
                URI.create(setting("TARN_S3_ENDPOINT")),
                null,
                new Secret(setting("TARN_S3_ACCESS_KEY")),
                new Secret(setting("TARN_S3_SECRET_KEY")),
                WarehouseSettings.Encryption.NONE,
                null);
    }

    private static String setting(String name) {
        return requireNonNull(System.getenv(name), name);
    }
}
