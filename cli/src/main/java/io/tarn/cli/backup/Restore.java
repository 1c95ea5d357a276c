package io.tarn.cli.backup;

import io.tarn.cli.serve.Stores;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.KeyProof;
import io.tarn.common.state.StateCopy;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Gatherers;

/** Puts a backup into an unused PostgreSQL, and its files into the warehouse. If it fails, it can be run again. */
public final class Restore {
    private final Warehouse warehouse;
    private final BackupFolder folder;

    private Restore(Warehouse warehouse, BackupFolder folder) {
        this.warehouse = warehouse;
        this.folder = folder;
    }

    /** @return what was restored, in words */
    public static String from(Path root, Stores stores, boolean withoutKey) throws IOException {
        var folder = new BackupFolder(root);
        var summary = folder.summary();
        if (!summary.warehouse().equals(stores.warehouse().location())) {
            throw TarnException.invalid("the backup's tables name their files in %s. Set TARN_WAREHOUSE to that."
                    .formatted(summary.warehouse()));
        }
        if (!withoutKey && !KeyProof.fits(stores.home(), summary.keyProof())) {
            throw TarnException.invalid(
                    "the backup's secrets were encrypted with another key. Set TARN_SECRET_KEY to it, or copy the old secret-key to %s. If it is lost, add --without-key, and give each secret again."
                            .formatted(stores.home()));
        }
        try (var warehouse = Warehouse.open(stores.warehouse());
                var state = new StateCopy(stores.postgres())) {
            state.restoreFrom(folder.state());
            new Restore(warehouse, folder).putBack(state);
            var warning = stopLoads(state);
            state.commit();
            return "Restored the state and %d tables as they were at %s. Start Tarn, and its jobs go on from there.%s"
                    .formatted(summary.tables(), summary.at(), warning);
        }
    }

    /** Their targets may be ahead of the backup. The mark goes into a column that every version of the table has. */
    private static String stopLoads(StateCopy state) {
        if (state.query("SELECT 1 FROM definitions WHERE kind = 'load'").isEmpty()) {
            return "";
        }
        var loads = state.query("""
                UPDATE load_progress SET route = (route::jsonb || jsonb_build_object('restore', ?::text))::text
                WHERE NOT done RETURNING name""", "restore-" + UUID.randomUUID()).stream()
                .map(List::getFirst)
                .sorted()
                .toList();
        return loads.isEmpty()
                ? ""
                : "%nThe targets of loads are not in a backup, so these loads stop until you decide: %s. `tarn reset` empties a target and loads what its source still has. `tarn status` tells how to go on without that."
                        .formatted(String.join(", ", loads));
    }

    private void putBack(StateCopy state) throws IOException {
        try (var lines = Files.lines(folder.fileList())) {
            lines.map(line -> Json.read(line, String.class))
                    .gather(Gatherers.mapConcurrent(BackupFolder.SIDE_BY_SIDE, this::putBack))
                    .forEach(_ -> {});
        }
        for (var table : state.query("SELECT namespace, name, metadata_location FROM tables")) {
            // Under a new name, since it has fewer snapshots than the file that it was read from.
            var old = table.getLast();
            var fresh = old.replaceFirst("/(\\d+-)?[^/]*$", "/$1" + UUID.randomUUID() + ".metadata.json");
            upload(folder.copyOf(old), fresh);
            state.query(
                    "UPDATE tables SET metadata_location = ? WHERE namespace = ? AND name = ?",
                    fresh,
                    table.get(0),
                    table.get(1));
        }
        // The files of unfinished loads are not saved, so those loads start again.
        state.query("DELETE FROM staged_loads");
        state.query("DELETE FROM snapshot_holds WHERE holder LIKE 'backup/%' AND until < now()");
    }

    private String putBack(String location) {
        var copy = folder.copyOf(location);
        var file = warehouse.io().newInputFile(location);
        boolean saved = Files.exists(copy);
        if (file.exists() && (!saved || file.getLength() == copy.toFile().length())) {
            return location;
        }
        if (!saved) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "%s is neither in the warehouse nor in the backup. Restore the warehouse first, or use a newer backup."
                            .formatted(location));
        }
        upload(copy, location);
        return location;
    }

    private void upload(Path copy, String location) {
        if (!BackupFolder.isInside(warehouse, location)) {
            throw TarnException.invalid(
                    "the backup names %s, outside the warehouse. Use another backup.".formatted(location));
        }
        try (var out = warehouse.io().newOutputFile(location).createOrOverwrite()) {
            Files.copy(copy, out);
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "%s could not be written (%s). Check the warehouse.".formatted(location, e),
                    e);
        }
    }
}
