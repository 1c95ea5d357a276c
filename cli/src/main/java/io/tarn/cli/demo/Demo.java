package io.tarn.cli.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.cli.client.Accounts;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.DefinitionFile;
import io.tarn.cli.client.LevelComparison;
import io.tarn.cli.client.Reports;
import io.tarn.cli.client.Terminal;
import io.tarn.cli.serve.Environment;
import io.tarn.cli.serve.Lifetime;
import io.tarn.cli.serve.Server;
import io.tarn.cli.server.EmbeddedMinio;
import io.tarn.cli.server.EmbeddedMysql;
import io.tarn.cli.server.Ports;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.cli.tool.Tool;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** {@code tarn demo}. Its state lies in a folder of its own under the home, apart from that of {@code tarn serve}. */
public final class Demo {
    static final String JOB = "iceberg_job";

    private static final Duration DELAY_LIMIT = Duration.ofMinutes(1);
    private static final List<String> MYSQL_FLAGS = List.of(
            "--default-time-zone=+00:00",
            "--performance-schema=OFF",
            "--gtid-mode=ON",
            "--enforce-gtid-consistency=ON");

    private static final Comparison NEWEST_ORDER =
            Comparison.of("Order", "SELECT 'newest', max(id) FROM demo_db.orders");
    private static final Comparison ROWS = Comparison.of(
            "Rows",
            Stream.of("users", "products", "orders", "user_sessions")
                    .map(table -> "SELECT '%s', count(*) FROM demo_db.%s".formatted(table, table))
                    .collect(joining(" UNION ALL ")));
    private static final Comparison REVENUE =
            Comparison.of("Revenue", "SELECT status, sum(total_amount) FROM demo_db.orders GROUP BY status");

    private final Environment environment;
    private final Lifetime lifetime;
    private final Path folder;

    public Demo(Environment environment, Lifetime lifetime) {
        this.environment = environment;
        this.lifetime = lifetime;
        folder = environment.home().resolve("demo");
    }

    public void run(boolean onMinio, boolean keepsRunning) throws IOException {
        Server.claim(environment, lifetime);
        String password = PrivateFiles.secret(PrivateFiles.folder(folder).resolve("shop-password"));

        System.out.println("Starting MySQL, PostgreSQL, ClickHouse" + (onMinio ? ", MinIO" : "") + " and Tarn");
        CompletableFuture<EmbeddedMysql> startingMysql = lifetime.start(
                () -> new EmbeddedMysql(EmbeddedMysql.Build.of(Tool.MYSQL_8_4), folder.resolve("mysql"), MYSQL_FLAGS));
        EmbeddedMinio minio = onMinio ? lifetime.keep(new EmbeddedMinio(folder.resolve("minio"), Map.of())) : null;
        Server server = Server.prepare(
                environment.embeddedWith(minio == null ? Map.of() : minio.warehouseSettings("tarn-demo")),
                folder.resolve(onMinio ? "lake-on-minio" : "lake"),
                lifetime);
        // The services start after MySQL and stop before it, so that the job never misses its source.
        EmbeddedMysql mysql = startingMysql.join();
        CompletableFuture<Shop> openingShop = lifetime.start(() -> new Shop(mysql, password));
        server.startServices(lifetime);
        Shop shop = openingShop.join();
        ApiClient api = server.api();

        copy(api, Map.of("SHOP_PORT", Integer.toString(mysql.port()), "SHOP_PASSWORD", password));
        compare(shop, api, ROWS);
        change(shop, api);
        compare(shop, api, ROWS, REVENUE);
        compareLevels(api);

        String client = keepsRunning ? mysqlClient() : "";
        System.out.println(keepsRunning ? "The servers run until you press Ctrl-C:" : "The servers, which now stop:");
        System.out.println(server.addresses());
        System.out.println(Server.login(
                "MySQL", "mysql://" + Ports.LOOPBACK + ":" + mysql.port(), "root", folder.resolve("mysql/password")));
        if (minio != null) {
            System.out.println(Server.login(
                    "MinIO", minio.endpoint(), EmbeddedMinio.ACCESS_KEY, folder.resolve("minio/password")));
        }
        if (keepsRunning) {
            System.out.println(new Accounts(api).invitation());
            System.out.printf(
                    """

                    Try, in another terminal:
                      %4$s --defaults-file=%1$s -e "UPDATE demo_db.users SET country = 'Iceland' WHERE id <= 100"
                      %3$s sql "SELECT country, count() FROM %2$s_demo_db.users GROUP BY country"
                      %3$s verify %2$s
                    """,
                    Terminal.quoted(folder.resolve("mysql/client.cnf").toString()), JOB, Terminal.command(), client);
        }
    }

    /** Few machines have one. Only the advice needs it, so the demo goes on if it cannot be installed. */
    private static String mysqlClient() {
        try {
            return Terminal.quoted(Tool.MYSQL_CLIENT.folder().resolve("mysql").toString());
        } catch (TarnException _) {
            return "mysql";
        }
    }

    private static void copy(ApiClient api, Map<String, String> variables) throws IOException {
        System.out.println("Copying the shop demo_db into Iceberg, as examples/demo.yaml defines");
        long start = System.nanoTime();
        try (InputStream yaml = requireNonNull(Demo.class.getResourceAsStream("demo.yaml"))) {
            DefinitionFile.read("demo.yaml", yaml, variables).forEach(definition -> definition.applyTo(api));
        }
        api.resume(JOB);
        api.sync(JOB);
        System.out.printf(Locale.ROOT, "The lake is in step after %.1f s%n%n", secondsSince(start));
    }

    /** Watches the lake instead of asking for a sync, so the delay is the one that any reader sees. */
    private static void change(Shop shop, ApiClient api) {
        System.out.println("Changing MySQL: 100 new orders, 50 shipped, new prices, and one user deleted,");
        System.out.println("whose orders and sessions go by ON DELETE CASCADE");
        shop.trade();
        long committed = System.nanoTime();
        while (!NEWEST_ORDER.ask(shop, api).agree()) {
            if (secondsSince(committed) > DELAY_LIMIT.toSeconds()) {
                throw new TarnException(
                        ErrorCode.TIMED_OUT,
                        "the changes did not reach the lake.\n" + Reports.status(JOB, api.status(JOB)));
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
        System.out.printf(
                Locale.ROOT, "Delay from MySQL's commit to ClickHouse's answer: %.2f s%n%n", secondsSince(committed));
    }

    private static void compare(Shop shop, ApiClient api, Comparison... comparisons) {
        for (Comparison comparison : comparisons) {
            Comparison.Answers answers = comparison.ask(shop, api);
            System.out.println(answers.sideBySide().indent(2));
            if (!answers.agree()) {
                throw new TarnException(ErrorCode.INTERNAL, "the lake differs from MySQL, as shown above.");
            }
        }
    }

    private static void compareLevels(ApiClient api) {
        System.out.println("The same questions of the raw orders, silver orders_curated and gold order_metrics");
        LevelComparison comparison = new LevelComparison(api, "order_metrics");
        System.out.println(comparison.report().indent(2));
        if (!comparison.agree()) {
            throw new TarnException(ErrorCode.INTERNAL, "the layers differ from the raw tables, as shown above.");
        }
    }

    private static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }
}
