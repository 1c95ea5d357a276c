package io.tarn.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.tarn.cli.client.Accounts;
import io.tarn.cli.client.Reports;
import io.tarn.cli.demo.Demo;
import io.tarn.cli.replicate.MysqlUrl;
import io.tarn.cli.replicate.Replication;
import io.tarn.cli.serve.Environment;
import io.tarn.cli.serve.Lifetime;
import io.tarn.cli.serve.Membership;
import io.tarn.cli.serve.Server;
import io.tarn.cli.serve.Services;
import io.tarn.common.job.JobStatus;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Run Tarn. */
final class ServerCommands {
    private ServerCommands() {}

    @Command(
            description = "Sets everything up, copies a sample shop into the lake, and keeps running.",
            footer = {"  tarn demo", "  tarn demo --minio --exit"})
    static void demo(
            @Option(names = "--exit", description = "Stops after the results.") boolean exit,
            @Option(names = "--minio", description = "Puts the warehouse on MinIO.") boolean minio)
            throws IOException {
        Lifetime lifetime = new Lifetime();
        new Demo(new Environment(System.getenv()), lifetime).run(minio, !exit);
        if (!exit) {
            lifetime.awaitSignal();
        }
    }

    @Command(
            description = "Runs Tarn in the foreground.",
            footer = {"  tarn serve", "  tarn serve cdc writer"})
    static void serve(
            @Parameters(
                            paramLabel = "SERVICE",
                            arity = "0..*",
                            description = "Default: all of them. Fewer join a cluster.")
                    @Nullable
                    List<String> services)
            throws IOException {
        Environment environment = new Environment(System.getenv());
        Services wanted = Services.named(services == null ? List.of() : services);
        Lifetime lifetime = new Lifetime();
        if (Membership.isWanted(environment, wanted)) {
            System.out.println("Tarn is ready, " + new Membership(environment, wanted).join(lifetime));
        } else {
            Server server = start(environment, lifetime);
            System.out.println("Tarn is ready.\n" + server.addresses());
            System.out.println(new Accounts(server.api()).invitation());
        }
        lifetime.awaitSignal();
    }

    @Command(
            description = {
                "Copies a MySQL database into the lake, and follows it.",
                "If Tarn is not running, it starts it, and stays in the foreground. It asks for the password, or takes it from MYSQL_PWD."
            },
            footer = {
                "  tarn replicate mysql://tarn@db.example.com/shop",
                "  tarn replicate mysql://tarn@localhost:3307/shop --name eu --exclude 'tmp_*'"
            })
    static void replicate(
            @Mixin Client client,
            @Parameters(paramLabel = "URL", description = "mysql://user@host[:port]/database") String address,
            @Mixin ReplicateOptions options)
            throws IOException {
        MysqlUrl url = MysqlUrl.parse(address);
        String name = requireNonNullElse(options.name, url.plainName());
        Map<String, Object> connection = options.connectionFields(url, client.environment());
        Lifetime lifetime = new Lifetime();
        Server server = null;
        if (!client.environment().expectsServer()) {
            client.say("Starting Tarn in " + client.environment().home());
            server = start(client.environment(), lifetime);
            client.say(server.addresses());
        }
        Replication replication = new Replication(client.api(), url, name);
        replication.define(connection, options.jobFields());
        client.say("Copying %s as the job %s".formatted(url.database(), name));
        JobStatus status = replication.copy();
        client.print(status, () -> Reports.status(name, status) + "\n\n" + replication.advice(status) + "\n");
        if (server == null) {
            client.say("Tarn follows the database from now on.");
        } else if (options.exit) {
            client.say("Tarn stops now. `tarn serve` goes on from here.");
        } else {
            client.say("Tarn follows the database until you press Ctrl-C. `tarn serve` then goes on from there.");
            lifetime.awaitSignal();
        }
    }

    private static Server start(Environment environment, Lifetime lifetime) throws IOException {
        Server.claim(environment, lifetime);
        Server server = Server.prepare(environment, environment.home(), lifetime);
        server.startServices(lifetime);
        return server;
    }
}
