package io.tarn.cli;

import static java.util.Objects.requireNonNull;

import io.tarn.cli.backup.Backup;
import io.tarn.cli.backup.Restore;
import io.tarn.cli.client.Accounts;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.DefinitionFile;
import io.tarn.cli.client.LevelComparison;
import io.tarn.cli.client.Reports;
import io.tarn.cli.demo.Demo;
import io.tarn.cli.serve.Environment;
import io.tarn.cli.serve.Lifetime;
import io.tarn.cli.serve.Membership;
import io.tarn.cli.serve.Move;
import io.tarn.cli.serve.Server;
import io.tarn.cli.serve.Services;
import io.tarn.cli.serve.Stores;
import io.tarn.common.definition.Interval;
import io.tarn.common.job.Verification;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The {@code tarn} command. It exits with 1 if {@code verify} or {@code compare} finds differences, and with 2 on any failure. */
@Command(
        name = "tarn",
        description = "Keeps an exact, seconds-fresh copy of MySQL in Apache Iceberg.",
        footer = {"", "`tarn test [MAVEN_OPTION...]` runs all checks. docs/settings.md lists the settings."})
public final class Tarn {
    private static final int DIFFERENT = 1;
    private static final int FAILED = 2;

    private final Environment environment = new Environment(System.getenv());

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    private Tarn() {}

    public static void main(String[] arguments) {
        CommandLine commandLine = new CommandLine(new Tarn())
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((failure, _, _) -> report(failure));
        // SQL may start with a comment.
        requireNonNull(commandLine.getSubcommands().get("sql")).setUnmatchedOptionsArePositionalParams(true);
        System.exit(commandLine.execute(arguments));
    }

    @Command(description = "Sets everything up, copies a sample shop into the lake, and keeps running.")
    void demo(
            @Option(names = "--exit", description = "Stops after the results.") boolean exit,
            @Option(names = "--minio", description = "Puts the warehouse on MinIO.") boolean minio)
            throws IOException {
        Lifetime lifetime = new Lifetime();
        new Demo(environment, lifetime).run(minio, !exit);
        if (!exit) {
            lifetime.awaitSignal();
        }
    }

    @Command(description = "Runs Tarn in the foreground.")
    void serve(
            @Parameters(
                            paramLabel = "SERVICE",
                            arity = "0..*",
                            description = "Default: all of them. Fewer join a cluster.")
                    @Nullable
                    List<String> services)
            throws IOException {
        Services wanted = Services.named(services == null ? List.of() : services);
        Lifetime lifetime = new Lifetime();
        if (Membership.isWanted(environment, wanted)) {
            System.out.println("Tarn is ready, " + new Membership(environment, wanted).join(lifetime));
            lifetime.awaitSignal();
        }
        Server.claim(environment, lifetime);
        Server server = Server.prepare(environment, environment.home(), lifetime);
        server.startServices(lifetime);
        System.out.println("Tarn is ready.\n" + server.addresses());
        System.out.println(new Accounts(server.api()).invitation());
        lifetime.awaitSignal();
    }

    @Command(description = "Creates or updates the connections, jobs and layers in a YAML file.")
    void apply(@Parameters(paramLabel = "FILE") Path file) {
        List<DefinitionFile.Definition> definitions;
        try (InputStream yaml = Files.newInputStream(file)) {
            definitions = DefinitionFile.read(file.toString(), yaml, System.getenv());
        } catch (NoSuchFileException e) {
            throw TarnException.invalid("there is no file " + file + ". Check its path.");
        } catch (IOException e) {
            throw TarnException.invalid("cannot read %s: %s".formatted(file, e));
        }
        ApiClient api = api();
        for (DefinitionFile.Definition definition : definitions) {
            definition.applyTo(api);
            System.out.println("Applied " + definition.path());
        }
    }

    @Command(description = "Shows all jobs, layers and loads, or one job's tables.")
    void status(@Parameters(paramLabel = "JOB", arity = "0..1") @Nullable String job) {
        System.out.println(job == null ? Reports.jobs(api().jobs()) : Reports.status(job, api().status(job)));
        List<ApiClient.Layer> layers = job == null ? api().layers() : List.of();
        if (!layers.isEmpty()) {
            System.out.println("\n" + Reports.layers(layers));
        }
        List<ApiClient.Load> loads = job == null ? api().loads() : List.of();
        if (!loads.isEmpty()) {
            System.out.println("\n" + Reports.loads(loads));
        }
    }

    @Command(description = "Waits until the lake holds all that the source has now.")
    void sync(@Parameters(paramLabel = "JOB") String job) {
        System.out.println(Reports.status(job, api().sync(job)));
    }

    @Command(description = "Stops a job until it is resumed.")
    void pause(@Parameters(paramLabel = "JOB") String job) {
        System.out.println(Reports.status(job, api().pause(job)));
    }

    @Command(description = "Lets a paused job go on where it stopped.")
    void resume(@Parameters(paramLabel = "JOB") String job) {
        System.out.println(Reports.status(job, api().resume(job)));
    }

    @Command(description = "Compares the lake with the source. Exits with 1 if they differed.")
    int verify(
            @Parameters(paramLabel = "JOB") String job,
            @Option(names = "--repair", description = "Mends what differs.") boolean repair) {
        Verification result = api().verify(job, repair);
        System.out.println(Reports.verification(job, result));
        return result.equal() ? 0 : DIFFERENT;
    }

    @Command(description = "Loads one table again.")
    void reload(@Parameters(paramLabel = "JOB") String job, @Parameters(paramLabel = "TABLE") String table) {
        System.out.println(Reports.status(job, api().reload(job, table)));
    }

    @Command(description = "Runs a ClickHouse query. Lake tables are named namespace.table.")
    void sql(@Parameters(paramLabel = "TEXT") String text) {
        ApiClient.Rows rows = api().sql(text);
        System.out.println(Reports.rows(rows));
        rows.snapshots().forEach(used -> System.err.println(Reports.snapshot(used)));
    }

    @Command(description = "Waits until a layer reflects its inputs as they are now.")
    void refresh(
            @Parameters(paramLabel = "LAYER") String layer,
            @Option(names = "--full", description = "Rebuilds it.") boolean full) {
        api().refresh(layer, full);
        System.out.println(Reports.layers(List.of(api().layer(layer))));
    }

    @Command(description = "Asks the same questions of raw, silver and gold. Exits with 1 if the answers differ.")
    int compare(
            @Parameters(paramLabel = "LAYER", arity = "0..1", description = "Default: all gold layers with measures.")
                    @Nullable
                    String layer) {
        LevelComparison comparison = new LevelComparison(api(), layer);
        System.out.println(comparison.report());
        return comparison.agree() ? 0 : DIFFERENT;
    }

    @Command(description = "Prints a link that logs a browser in once, within 15 minutes.")
    void login(
            @Parameters(paramLabel = "USER", arity = "0..1", description = "Default: the token's owner.") @Nullable
                    String user) {
        System.out.println(new Accounts(api()).loginLink(user));
    }

    @Command(
            description = "Makes a user, or sets one's password. It asks for the password, or reads it from its input.")
    void user(
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--role", paramLabel = "ROLE", description = "admin or viewer. A new user is a viewer.")
                    @Nullable
                    String role)
            throws IOException {
        System.out.println(new Accounts(api()).put(name, role));
    }

    @Command(name = "rotate-key", description = "Encrypts all stored secrets again, with a new key.")
    void rotateKey() {
        System.out.println("Secrets encrypted again: "
                + api().call("POST", "/secret-key/rotate", null).path("secrets"));
    }

    @Command(description = "Saves definitions, secrets, catalog, positions and the lake's files. Tarn may be running.")
    void backup(
            @Parameters(paramLabel = "FOLDER", description = "A new one.") Path folder,
            @Option(
                            names = "--hold",
                            paramLabel = "TIME",
                            description = "Copies no files, but has the lake keep them for a time such as 7d.")
                    @Nullable
                    String hold)
            throws IOException {
        Duration time = hold == null ? null : Interval.parse(hold).duration();
        System.out.println(Backup.make(Stores.open(environment, new Lifetime()), folder, time));
    }

    @Command(description = "Puts a backup into a new home, or an empty PostgreSQL. Tarn must be stopped.")
    void restore(
            @Parameters(paramLabel = "FOLDER") Path folder,
            @Option(names = "--without-key", description = "Goes on although the secrets cannot be read.")
                    boolean withoutKey)
            throws IOException {
        System.out.println(Restore.from(folder, Stores.open(environment, new Lifetime()), withoutKey));
    }

    @Command(
            description =
                    "Moves the lake to the PostgreSQL and warehouse that the settings name. Tarn must be stopped.")
    void move(
            @Option(
                            names = "--from",
                            paramLabel = "FOLDER",
                            description = "The present warehouse. Default: TARN_HOME/warehouse.")
                    @Nullable
                    Path folder)
            throws IOException {
        new Move(environment, folder, new Lifetime()).run();
    }

    private ApiClient api() {
        return environment.api();
    }

    private static int report(Exception failure) {
        TarnException known = TarnException.from(failure);
        System.err.println("tarn: " + known.getMessage());
        if (known.code() == ErrorCode.INTERNAL && known.getCause() != null) {
            LoggerFactory.getLogger(Tarn.class).error("Unexpected failure", failure);
        }
        return FAILED;
    }
}
