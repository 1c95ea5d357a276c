package io.tarn.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.Progress;
import io.tarn.cli.client.Reports;
import io.tarn.cli.client.Target;
import io.tarn.common.job.JobStatus;
import io.tarn.common.job.Verification;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Steer jobs, layers and loads. */
final class SteeringCommands {
    private SteeringCommands() {}

    @Command(
            description = "Waits until a job, layer or load holds all that its source has now.",
            footer = {"  tarn sync shop", "  tarn sync loads/clicks"})
    static void sync(@Mixin Client client, @Mixin Named named) {
        Target target = named.among(client, Target.WORKERS);
        Supplier<JsonNode> sync = () -> client.post(target.path() + (target.isLayer() ? "/refresh" : "/sync"));
        report(
                client,
                target,
                target.isJob() ? Progress.ofJob(client.api(), target.name(), sync) : Progress.of("Catching up", sync));
    }

    @Command(description = "Stops a job, layer or load until it is resumed.", footer = "  tarn pause shop")
    static void pause(@Mixin Client client, @Mixin Named named) {
        steer(client, named.among(client, Target.WORKERS), "/pause");
    }

    @Command(description = "Lets a paused job, layer or load go on where it stopped.", footer = "  tarn resume shop")
    static void resume(@Mixin Client client, @Mixin Named named) {
        steer(client, named.among(client, Target.WORKERS), "/resume");
    }

    @Command(
            description = "Compares the lake with the source. Exits with 1 if they differed.",
            footer = {"  tarn verify shop", "  tarn verify shop --repair"})
    static int verify(
            @Mixin Client client,
            @Parameters(paramLabel = "JOB") String job,
            @Option(names = "--repair", description = "Mends what differs.") boolean repair) {
        Verification result = Progress.of("Comparing", () -> client.api().verify(job, repair));
        client.print(result, () -> Reports.verification(job, result));
        return Client.exitStatus(result.equal());
    }

    @Command(description = "Loads one table again.", footer = "  tarn reload shop orders")
    static void reload(
            @Mixin Client client,
            @Parameters(paramLabel = "JOB") String job,
            @Parameters(paramLabel = "TABLE") String table) {
        JobStatus status = client.api().reload(job, table);
        client.print(status, () -> Reports.status(job, status));
    }

    @Command(
            description = "Waits until a layer reflects its inputs as they are now.",
            footer = "  tarn refresh revenue --full")
    static void refresh(
            @Mixin Client client,
            @Parameters(paramLabel = "LAYER") String layer,
            @Option(names = "--full", description = "Rebuilds it.") boolean full) {
        steer(client, new Target("layers", layer), "/refresh?full=" + full);
    }

    @Command(description = "Tries a load's dead letters again.", footer = "  tarn retry clicks")
    static void retry(@Mixin Client client, @Parameters(paramLabel = "LOAD") String load) {
        steer(client, new Target("loads", load), "/dead-letters/retry");
    }

    private static void steer(Client client, Target target, String action) {
        report(client, target, Progress.of("Waiting for " + target, () -> client.post(target.path() + action)));
    }

    private static void report(Client client, Target target, JsonNode status) {
        client.print(
                status,
                () -> target.isJob()
                        ? Reports.status(target.name(), ApiClient.as(JobStatus.class, status))
                        : Reports.resource(target, client.get(target.path())));
    }
}
