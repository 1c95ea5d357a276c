package io.tarn.cli.command;

import io.tarn.cli.backup.Backup;
import io.tarn.cli.backup.Restore;
import io.tarn.cli.serve.Environment;
import io.tarn.cli.serve.Lifetime;
import io.tarn.cli.serve.Move;
import io.tarn.cli.serve.Stores;
import io.tarn.common.definition.Interval;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Work on Tarn's state itself, not through the API. */
final class HomeCommands {
    private HomeCommands() {}

    @Command(
            description = "Saves definitions, secrets, catalog, positions and the lake's files. Tarn may be running.",
            footer = {"  tarn backup /backups/monday", "  tarn backup --hold 7d /backups/monday"})
    static void backup(
            @Parameters(paramLabel = "FOLDER", description = "A new one.") Path folder,
            @Option(
                            names = "--hold",
                            paramLabel = "TIME",
                            description = "Copies no files, but has the lake keep them for a time such as 7d.")
                    @Nullable
                    String hold)
            throws IOException {
        Duration time = hold == null ? null : Interval.parse(hold).duration();
        System.out.println(Backup.make(stores(), folder, time));
    }

    @Command(
            description = "Puts a backup into a new home, or an empty PostgreSQL. Tarn must be stopped.",
            footer = "  TARN_HOME=/srv/tarn tarn restore /backups/monday")
    static void restore(
            @Parameters(paramLabel = "FOLDER") Path folder,
            @Option(names = "--without-key", description = "Goes on although the secrets cannot be read.")
                    boolean withoutKey)
            throws IOException {
        System.out.println(Restore.from(folder, stores(), withoutKey));
    }

    @Command(
            description =
                    "Moves the lake to the PostgreSQL and warehouse that the settings name. Tarn must be stopped.",
            footer = "  TARN_WAREHOUSE=s3://lake/tarn tarn move")
    static void move(
            @Option(
                            names = "--from",
                            paramLabel = "FOLDER",
                            description = "The present warehouse. Default: TARN_HOME/warehouse.")
                    @Nullable
                    Path folder)
            throws IOException {
        new Move(new Environment(System.getenv()), folder, new Lifetime()).run();
    }

    private static Stores stores() throws IOException {
        return Stores.open(new Environment(System.getenv()), new Lifetime());
    }
}
