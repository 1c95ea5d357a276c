package io.tarn.cli.serve;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tarn.cli.clickhouse.EmbeddedClickHouse;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.log.StoredLog;
import io.tarn.cli.server.EmbeddedPostgres;
import io.tarn.cli.server.Ports;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.cli.tool.Tool;
import io.tarn.common.cluster.Roster;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.service.Disks;
import io.tarn.common.service.Probes;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.service.Settings;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running Tarn: its services, and the embedded servers for which the environment names no outside one. */
public final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private final Environment environment;
    private final Settings settings;

    private Server(Environment environment, Settings settings) {
        this.environment = environment;
        this.settings = settings;
    }

    /** Takes the home for this process and checks the ports, before anything slow begins. */
    public static void claim(Environment environment, Lifetime lifetime) {
        claim(environment, Services.ALL, lifetime);
    }

    static void claim(Environment environment, Services services, Lifetime lifetime) {
        lock(environment.home(), lifetime);
        if (environment.port() == environment.catalogPort()) {
            throw TarnException.invalid("TARN_PORT and TARN_CATALOG_PORT are the same. Give each its own port.");
        }
        if (services.has("gateway")) {
            requireFree(environment.host(), environment.port(), "TARN_PORT");
        }
        if (services.has("catalog")) {
            requireFree(environment.host(), environment.catalogPort(), "TARN_CATALOG_PORT");
        }
    }

    /**
     * Starts the embedded servers.
     *
     * @param state the folder for them, the warehouse and the services' own files
     */
    public static Server prepare(Environment environment, Path state, Lifetime lifetime) throws IOException {
        PrivateFiles.folder(state);
        Optional<String> givenToken = environment.givenToken();
        String token = givenToken.isPresent() ? givenToken.get() : PrivateFiles.secret(environment.tokenFile());
        WarehouseSettings warehouse = environment.warehouse(state.resolve("warehouse"));
        Path localWarehouse = warehouse.isLocal() ? createdFolder(warehouse) : null;
        Optional<ClickHouseSettings> outsideClickHouse = environment.clickHouse();

        CompletableFuture<URI> postgres = environment
                .postgres()
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> lifetime.start(() -> new EmbeddedPostgres(state.resolve("postgres")))
                        .thenApply(embedded -> URI.create(embedded.url(EmbeddedPostgres.DATABASE))));
        CompletableFuture<ClickHouseSettings> clickHouse = outsideClickHouse
                .map(CompletableFuture::completedFuture)
                .orElseGet(() -> lifetime.start(() ->
                                EmbeddedClickHouse.start(Tool.libchdb(), state.resolve("clickhouse"), localWarehouse))
                        .thenApply(EmbeddedClickHouse::settings));

        Settings settings = new Settings(
                state,
                environment.host(),
                environment.port(),
                environment.catalogPort(),
                environment.web(),
                new Secret(token),
                postgres.join(),
                warehouse,
                clickHouse.join());
        return new Server(environment, settings);
    }

    public void startServices(Lifetime lifetime) {
        ServiceContext context = lifetime.keep(ServiceContext.open(settings));
        if (environment.postgres().isPresent()
                && !Roster.list(context.database()).isEmpty()) {
            throw new TarnException(
                    ErrorCode.IN_USE,
                    "a cluster uses the database of TARN_POSTGRES_URL. Stop it, or set TARN_CLUSTER_HOST to join it.");
        }
        start(Services.ALL, context, lifetime);
        if (!settings.clickhouse().embedded()) {
            Thread.startVirtualThread(this::tryClickHouse);
        }
    }

    Settings settings() {
        return settings;
    }

    static void start(Services services, ServiceContext context, Lifetime lifetime) {
        AtomicBoolean serving = new AtomicBoolean();
        lifetime.keep(StoredLog.attach(context.events()));
        Disks.measure(context);
        new Probes(context, serving::get).listen();
        services.deploy(context, lifetime);
        context.cluster().greet();
        serving.set(true);
        lifetime.keep(() -> serving.set(false));
    }

    /** Only a warning, since jobs run without ClickHouse. */
    private void tryClickHouse() {
        try {
            api().sql("SELECT 1");
        } catch (TarnException e) {
            LOG.warn(
                    "SQL and layers need the server of TARN_CLICKHOUSE_URL, which failed a first query. {}",
                    e.detail());
        }
    }

    private static Path createdFolder(WarehouseSettings warehouse) {
        Warehouse.open(warehouse).close();
        return Path.of(warehouse.location().substring("file://".length()));
    }

    static void lock(Path home, Lifetime lifetime) {
        try {
            FileChannel file =
                    lifetime.keep(FileChannel.open(PrivateFiles.folder(home).resolve("lock"), CREATE, WRITE));
            if (file.tryLock() == null) {
                throw new TarnException(
                        ErrorCode.IN_USE,
                        "another Tarn is running in %s. Stop it, or set TARN_HOME to another folder.".formatted(home));
            }
        } catch (IOException e) {
            throw TarnException.invalid(
                    "cannot write to %s (%s). Set TARN_HOME to a folder of yours.".formatted(home, e));
        }
    }

    private static void requireFree(String host, int port, String variable) {
        try {
            Ports.tryToListen(host, port);
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.IN_USE,
                    "cannot listen on port %d of %s (%s). Free that port, or change %s or TARN_HOST."
                            .formatted(port, host, e.getMessage(), variable),
                    e);
        }
    }

    public ApiClient api() {
        return environment.api(
                environment.ownUrl(settings.port()), settings.token().clearText());
    }

    /** Where the servers listen and how to log in to them, one to a line. It names files, never their secrets. */
    public String addresses() {
        String token = environment.givenToken().isPresent() ? "TARN_TOKEN" : environment.tokenFile() + "";
        StringJoiner lines = new StringJoiner("\n")
                .add(line("API", environment.ownUrl(settings.port()) + "  bearer token in " + token))
                .add(line("Iceberg catalog", environment.ownUrl(settings.catalogPort()) + "  the same token"))
                .add(line("Warehouse", settings.warehouse().location()));
        if (settings.clickhouse().embedded()) {
            lines.add(login(
                    "ClickHouse",
                    settings.clickhouse().url().toString(),
                    EmbeddedClickHouse.BI_USER,
                    settings.home().resolve("clickhouse/bi-password")));
        }
        if (environment.postgres().isEmpty()) {
            lines.add(login(
                    "PostgreSQL",
                    "postgresql://%s:%d/%s"
                            .formatted(Ports.LOOPBACK, settings.postgres().getPort(), EmbeddedPostgres.DATABASE),
                    EmbeddedPostgres.USER,
                    settings.home().resolve("postgres/password")));
        }
        return lines.toString();
    }

    public static String login(String server, String address, String user, Path passwordFile) {
        return line(server, "%s  user %s, password in %s".formatted(address, user, passwordFile));
    }

    private static String line(String label, String text) {
        return "  %-16s %s".formatted(label, text);
    }
}
