package io.tarn.cli.demo;

import io.tarn.cli.server.EmbeddedMysql;
import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Resources;
import io.vertx.core.Vertx;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.mysqlclient.MySQLBuilder;
import io.vertx.mysqlclient.MySQLConnectOptions;
import io.vertx.mysqlclient.SslMode;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The demo's MySQL database, {@code demo_db}. */
final class Shop implements AutoCloseable {
    private final Vertx vertx = Vertx.vertx();
    private final Pool mysql;

    /** Makes the shop unless an earlier run did, and a user {@code tarn} with only the grants that Tarn needs. */
    Shop(EmbeddedMysql server, String tarnPassword) {
        MySQLConnectOptions root = new MySQLConnectOptions()
                .setHost(Ports.LOOPBACK)
                .setPort(server.port())
                .setUser("root")
                .setPassword(server.rootPassword())
                .setDatabase("mysql")
                .setSslMode(SslMode.REQUIRED)
                .setSslOptions(new ClientSSLOptions().setTrustAll(true));
        mysql = MySQLBuilder.pool().connectingTo(root).using(vertx).build();
        // The user comes last, so it marks a shop that is complete.
        if (query("SELECT user FROM mysql.user WHERE user = 'tarn' AND repl_slave_priv = 'Y'")
                .isEmpty()) {
            run("shop.sql");
            query("CREATE USER IF NOT EXISTS tarn IDENTIFIED BY '" + tarnPassword + "'");
            query("GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO tarn");
        }
    }

    /** Places, ships and deletes orders in one transaction. */
    void trade() {
        run("changes.sql");
    }

    List<List<String>> query(String sql) {
        List<List<String>> rows = new ArrayList<>();
        for (Row row : mysql.query(sql).execute().await()) {
            rows.add(IntStream.range(0, row.size())
                    .mapToObj(column -> String.valueOf(row.getValue(column)))
                    .toList());
        }
        return rows;
    }

    private void run(String script) {
        query(Resources.text(Shop.class, script));
    }

    @Override
    public void close() {
        vertx.close().await();
    }
}
