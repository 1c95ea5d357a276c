package io.tarn.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.JsonText;
import io.tarn.cli.client.Reports;
import io.tarn.cli.serve.Environment;
import io.tarn.common.json.Json;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** What the commands that call the API share: the way to it, and whether to print for people or for scripts. */
final class Client {
    /** The exit status of a command that worked, and whose answer is no. */
    private static final int NO = 1;

    private final Environment environment;

    @Option(names = "--json", description = "Prints JSON for scripts.")
    boolean json;

    Client(Environment environment) {
        this.environment = environment;
    }

    static int exitStatus(boolean yes) {
        return yes ? 0 : NO;
    }

    Environment environment() {
        return environment;
    }

    ApiClient api() {
        return environment.api();
    }

    JsonNode get(String path) {
        return api().call("GET", path, null);
    }

    JsonNode post(String path) {
        return api().call("POST", path, null);
    }

    void print(JsonNode reply) {
        print(reply, () -> JsonText.of(reply));
    }

    void print(Object reply, Supplier<String> text) {
        System.out.println(json ? Json.write(reply) : text.get());
    }

    /** A remark beside the result, which must not get into a script's input. */
    void say(String text) {
        (json ? System.err : System.out).println(text);
    }

    void printRows(JsonNode reply) {
        ApiClient.Rows rows = ApiClient.as(ApiClient.Rows.class, reply);
        print(reply, () -> Reports.rows(rows));
        rows.snapshots().forEach(used -> System.err.println(Reports.snapshot(used)));
        warn(rows.warnings());
    }

    static void warn(List<String> warnings) {
        warnings.forEach(warning -> System.err.println(Reports.warning(warning)));
    }
}
