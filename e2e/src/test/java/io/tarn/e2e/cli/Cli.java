package io.tarn.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.command.CommandSet;
import io.tarn.cli.serve.Environment;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.TarnProcess;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.Stream;

/** Runs client commands in this JVM, which spares each the start of its own. */
record Cli(TarnProcess tarn) {
    record Outcome(int status, String out, String error) {
        String succeeded() {
            assertThat(status).as("exit status, after:%n%s%s", out, error).isZero();
            return out;
        }

        String failed() {
            assertThat(status).as("exit status, after:%n%s%s", out, error).isEqualTo(2);
            return error;
        }

        JsonNode json() {
            return Json.read(succeeded(), JsonNode.class);
        }
    }

    Outcome run(String... arguments) {
        return withInput("", arguments);
    }

    Outcome withInput(String input, String... arguments) {
        var out = new ByteArrayOutputStream();
        var error = new ByteArrayOutputStream();
        var realIn = System.in;
        var realOut = System.out;
        var realError = System.err;
        System.setIn(new ByteArrayInputStream(input.getBytes(UTF_8)));
        System.setOut(new PrintStream(out, true, UTF_8));
        System.setErr(new PrintStream(error, true, UTF_8));
        try {
            int status = CommandSet.run(new Environment(tarn.environment()), arguments);
            return new Outcome(status, out.toString(UTF_8), error.toString(UTF_8));
        } finally {
            System.setIn(realIn);
            System.setOut(realOut);
            System.setErr(realError);
        }
    }

    Outcome apply(String yaml, String... options) {
        return withInput(
                yaml, Stream.concat(Stream.of("apply", "-"), Stream.of(options)).toArray(String[]::new));
    }

    String value(String sql) {
        return run("sql", sql, "--json").json().at("/rows/0/0").asText();
    }
}
