package io.tarn.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.tool.Tool;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Runs programs for tests and benchmarks. */
public final class Commands {
    private static final ExecutorService LASTING_THREAD =
            Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());

    private Commands() {}

    /** @param output standard output and error together */
    public record Outcome(int status, String output) {
        /** The output, if the program succeeded. */
        public String succeeded() {
            assertThat(status).as("exit status, after:%n%s", output).isZero();
            return output;
        }
    }

    public static Outcome run(ProcessBuilder command) {
        Process process = start(command.redirectErrorStream(true));
        try (InputStream output = process.getInputStream()) {
            String text = new String(output.readAllBytes(), UTF_8);
            return new Outcome(process.onExit().join().exitValue(), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @param signal such as {@code STOP} */
    public static void signal(ProcessHandle process, String signal) {
        run(new ProcessBuilder("bash", "-c", "kill -s \"$0\" \"$1\"", signal, Long.toString(process.pid())))
                .succeeded();
    }

    /** Runs a goal in a Maven project that stands apart from Tarn's build. */
    public static void maven(Path project, String goal) {
        // The other JVM of a test run may want the same.
        ProcessBuilder maven = new ProcessBuilder(
                        "flock",
                        "pom.xml",
                        Tool.MAVEN.folder().resolve("mvn").toString(),
                        "--batch-mode",
                        "--quiet",
                        goal)
                .directory(project.toFile());
        // Tarn's Maven options apply there too, and need its JDK.
        maven.environment().put("JAVA_HOME", System.getProperty("java.home"));
        run(maven).succeeded();
    }

    /** The kernel kills the program when the thread that started it ends, so it never outlives this JVM. */
    public static Process start(ProcessBuilder command) {
        List<String> tied = Stream.concat(Stream.of("setpriv", "--pdeathsig=KILL"), command.command().stream())
                .toList();
        return CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                return command.command(tied).start();
                            } catch (IOException e) {
                                throw new UncheckedIOException(e);
                            }
                        },
                        LASTING_THREAD)
                .join();
    }
}
