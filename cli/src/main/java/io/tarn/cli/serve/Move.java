package io.tarn.cli.serve;

import static java.util.Objects.requireNonNullElse;

import io.tarn.cli.server.EmbeddedPostgres;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.common.json.Json;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.state.Database;
import io.tarn.common.state.StateCopy;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.move.FileMove;
import io.tarn.writer.session.Failures;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code tarn move}: takes a stopped Tarn's lake to the PostgreSQL and the warehouse that the environment names. */
public final class Move {
    private final Environment environment;
    private final Lifetime lifetime;
    private final WarehouseSettings from;
    private final WarehouseSettings to;

    /** @param folder the present warehouse, if it is not the default one */
    public Move(Environment environment, @Nullable Path folder, Lifetime lifetime) {
        this.environment = environment;
        this.lifetime = lifetime;
        Path standard = environment.home().resolve("warehouse");
        from = WarehouseSettings.local(requireNonNullElse(folder, standard));
        to = environment.warehouse(standard);
    }

    public void run() throws IOException {
        if (environment.postgres().isEmpty() && to.location().equals(from.location())) {
            throw TarnException.invalid("there is nowhere to move to. Set TARN_POSTGRES_URL, TARN_WAREHOUSE or both.");
        }
        Server.lock(environment.home(), lifetime);
        URI present = presentPostgres();
        URI wanted = environment.postgres().orElse(present);
        Database.migrate(present);
        try (StateCopy source = new StateCopy(present)) {
            source.requireNoTarnConnected();
            if (wanted.equals(present)) {
                copyFiles(source);
                repointAndCommit(source);
            } else {
                moveBoth(source, wanted);
            }
        }
        System.out.println("The lake has moved. Start Tarn with these same settings.");
    }

    private URI presentPostgres() throws IOException {
        Path folder = environment.home().resolve("postgres");
        if (Files.isDirectory(folder.resolve("data"))) {
            return URI.create(lifetime.keep(new EmbeddedPostgres(folder)).url(EmbeddedPostgres.DATABASE));
        }
        return environment
                .postgres()
                .orElseThrow(() -> TarnException.invalid(
                        "there is no lake in %s. Check TARN_HOME.".formatted(environment.home())));
    }

    private void moveBoth(StateCopy source, URI wanted) throws IOException {
        Path dump = Files.createTempDirectory(environment.home(), "move");
        lifetime.keep(() -> PrivateFiles.deleteTree(dump));
        source.dumpTo(dump);
        // A trial that is rolled back, so that an unfit database is found before hours of copying.
        try (StateCopy trial = new StateCopy(wanted)) {
            trial.restoreFrom(dump);
        }
        copyFiles(source);
        try (StateCopy target = new StateCopy(wanted)) {
            target.restoreFrom(dump);
            repointAndCommit(target);
        }
    }

    private void copyFiles(StateCopy state) {
        try (Warehouse source = Warehouse.open(from);
                Warehouse target = Warehouse.open(to)) {
            FileMove files = new FileMove(source, target);
            for (List<String> table : state.query(
                    "SELECT replace(namespace, chr(31), '.') || '.' || name, metadata_location FROM tables WHERE NOT starts_with(location, ?) ORDER BY 1",
                    to.location() + "/")) {
                System.out.println("Copying " + table.getFirst());
                files.copyAllOf(table.getLast());
            }
            state.query("""
                            SELECT path FROM (SELECT unnest(files)::json ->> 'file-path' AS path FROM staged_chunks) staged
                            WHERE starts_with(path, ?)""", from.location() + "/").forEach(staged -> files.copy(staged.getFirst()));
        } catch (RuntimeException e) {
            throw Failures.explain(e);
        }
    }

    private void repointAndCommit(StateCopy state) {
        String old = from.location() + "/";
        String fresh = to.location() + "/";
        state.query("""
                UPDATE tables SET location = replace(location, old, fresh), metadata_location = replace(metadata_location, old, fresh),
                  former_locations = ARRAY(SELECT replace(former, old, fresh) FROM unnest(former_locations) AS former)
                FROM (VALUES (?, ?)) AS prefix (old, fresh) WHERE NOT starts_with(location, fresh)""", old, fresh);
        state.query(
                "UPDATE staged_loads SET layout = replace(layout, ?, ?)", startOfJsonText(old), startOfJsonText(fresh));
        state.query(
                "UPDATE staged_chunks SET files = ARRAY(SELECT replace(file, ?, ?) FROM unnest(files) AS file)",
                startOfJsonText(old),
                startOfJsonText(fresh));
        state.commit();
    }

    private static String startOfJsonText(String text) {
        return Json.write(text).replaceFirst("\"$", "");
    }
}
