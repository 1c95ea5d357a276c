package io.tarn.cli.command;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.Reports;
import io.tarn.cli.client.Target;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Tell how jobs, layers and loads are doing. */
final class WatchingCommands {
    private WatchingCommands() {}

    @Command(
            description = "Shows all jobs, layers and loads, or one of them.",
            footer = {"  tarn status", "  tarn status shop --json", "  tarn status --check || echo trouble"})
    static int status(
            @Mixin Client client,
            @Parameters(
                            paramLabel = "[KIND/]NAME",
                            hideParamSyntax = true,
                            arity = "0..2",
                            description = "Default: all.")
                    @Nullable
                    List<String> words,
            @Option(names = "--check", description = "Exits with 1 if one has failed or is retrying.") boolean check) {
        List<JsonNode> shown =
                words == null ? showAll(client) : showOne(client, Target.first(client.api(), words, Target.WORKERS));
        return Client.exitStatus(!check
                || shown.stream()
                        .noneMatch(resource ->
                                resource.at("/status/state").asText().matches("failed|retrying")));
    }

    @Command(
            description = "Shows what has happened to a job or load, newest first.",
            footer = "  tarn events shop --limit 10")
    static void events(@Mixin Client client, @Mixin Named named, @Mixin Paging paging) {
        paging.print(client, named.among(client, List.of("jobs", "loads")).path() + "/events", Reports::events);
    }

    @Command(
            description = "Shows what a job, layer or load has logged, newest first.",
            footer = "  tarn logs layers/revenue")
    static void logs(@Mixin Client client, @Mixin Named named, @Mixin Paging paging) {
        paging.print(client, named.among(client, Target.WORKERS).path() + "/logs", Reports::events);
    }

    @Command(
            description = "Shows a job's rates and lag over time, a layer's refreshes, or a load's runs.",
            footer = {"  tarn history shop --period 10m", "  tarn history loads/clicks"})
    static void history(
            @Mixin Client client,
            @Mixin Named named,
            @Option(
                            names = "--period",
                            paramLabel = "TIME",
                            defaultValue = "1h",
                            description = "How far back, for a job. Default: 1h.")
                    String period,
            @Mixin Paging paging) {
        Target target = named.among(client, Target.WORKERS);
        String list = target.isJob()
                ? "/history?period=" + ApiClient.encoded(period)
                : target.isLayer() ? "/refreshes" : "/runs";
        paging.print(client, target.path() + list);
    }

    @Command(
            name = "dead-letters",
            description = "Shows the records that a load has set aside.",
            footer = "  tarn dead-letters clicks")
    static void deadLetters(@Mixin Client client, @Parameters(paramLabel = "LOAD") String load, @Mixin Paging paging) {
        paging.print(client, ApiClient.path("loads", load) + "/dead-letters");
    }

    private static List<JsonNode> showOne(Client client, Target target) {
        JsonNode resource = client.get(target.path());
        client.print(resource, () -> Reports.resource(target, resource));
        return List.of(resource);
    }

    private static List<JsonNode> showAll(Client client) {
        Map<String, JsonNode> all = new LinkedHashMap<>();
        Target.WORKERS.forEach(kind -> all.put(kind, client.get("/" + kind)));
        client.print(
                all,
                () -> all.entrySet().stream()
                        .filter(kind ->
                                kind.getKey().equals("jobs") || !kind.getValue().isEmpty())
                        .map(kind -> Reports.list(kind.getKey(), kind.getValue()))
                        .collect(joining("\n\n")));
        return all.values().stream().flatMap(JsonNode::valueStream).toList();
    }
}
