package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class RigTest {
    @Test
    void aRunThatIsCutOffStopsItsOwnServersBeforeItDeletesTheirFolders() throws IOException {
        var notes = Rig.newFolder("notes");
        var java = new ProcessBuilder(Rig.jdkProgram("java"), Run.class.getName(), notes.toString());
        java.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        var run = Commands.start(
                java.redirectErrorStream(true).redirectOutput(Rig.log("cut-off").toFile()));
        await().until(() -> Files.exists(notes.resolve("started")));

        run.toHandle().destroy();

        assertThat(run.onExit()).succeedsWithin(Duration.ofMinutes(2));
        assertThat(Path.of(Files.readString(notes.resolve("stopped-in")).strip()))
                .isAbsolute()
                .doesNotExist();
    }

    static final class Run {
        private static final String SERVER = """
                trap 'test -d "$1" && echo "$1" >"$0/stopped-in"; exit' TERM
                : >"$0/started"
                while true; do sleep 0.1; done""";

        private Run() {}

        static void main(String[] notes) {
            Commands.start(new ProcessBuilder(
                    "bash", "-c", SERVER, notes[0], Rig.newFolder("server").toString()));
            new Semaphore(0).acquireUninterruptibly();
        }
    }
}
