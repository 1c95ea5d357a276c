package io.tarn.e2e.cli;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.server.Ports;
import io.tarn.cli.tool.Tool;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class TutorialTest {
    /** A block of commands, and a part of what they print if the page shows that. */
    private static final Pattern STEP = Pattern.compile("(?s)```sh\n(.*?)```(?:\\s*```text\n(.*?)```)?");

    @Test
    void theTutorialsCommandsPrintWhatItShows() throws IOException {
        var steps = STEP.matcher(Files.readString(Rig.PROJECT.resolve("docs/tutorial.md")))
                .results()
                .toList();
        var folder = Rig.newFolder("tutorial");
        assertThat(steps).hasSize(6);
        for (var step : steps) {
            var shell = Rig.tarn().command().directory(folder.toFile());
            var tarn = List.copyOf(shell.command());
            shell.command(
                    "bash",
                    "-euc",
                    "program=(\"$@\"); tarn() { \"${program[@]}\" \"$@\"; }\n" + step.group(1),
                    "tutorial");
            shell.command().addAll(tarn);
            shell.environment()
                    .merge("PATH", Tool.MYSQL_CLIENT.folder().toString(), (path, client) -> path + ":" + client);
            shell.environment().put("MYSQL_HOST", Ports.LOOPBACK);
            shell.environment()
                    .put("MYSQL_TCP_PORT", Integer.toString(Rig.mysql().port()));
            shell.environment().put("MYSQL_PWD", Rig.mysql().rootPassword());
            assertThat(Commands.run(shell).succeeded()).contains(requireNonNullElse(step.group(2), ""));
        }
    }
}
