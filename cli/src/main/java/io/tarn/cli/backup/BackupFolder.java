package io.tarn.cli.backup;

import io.tarn.common.access.Credentials;
import io.tarn.common.json.Json;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/**
 * What lies where in a backup. Copies are named by a digest of their location, so no location can lead outside it.
 */
record BackupFolder(Path root) {
    static final int SIDE_BY_SIDE = 8;

    /** @param keyProof tells whether a key is the one that encrypted the secrets */
    record Summary(Instant at, String warehouse, String keyProof, int tables, long files, boolean withFiles) {}

    /** Written last, so a folder without it is unfinished. */
    Path summaryFile() {
        return root.resolve("backup.json");
    }

    Summary summary() throws IOException {
        if (!Files.isRegularFile(summaryFile())) {
            throw TarnException.invalid(
                    "%s is not a finished backup. Name a folder that `tarn backup` made.".formatted(root));
        }
        return Json.read(Files.readString(summaryFile()), Summary.class);
    }

    Path state() {
        return root.resolve("state");
    }

    /** The locations of all files that the tables need, as one JSON string to a line. */
    Path fileList() {
        return root.resolve("files.jsonl");
    }

    static boolean isInside(Warehouse warehouse, String location) {
        return Warehouse.pathWithin(warehouse.location(), location).isPresent();
    }

    Path copyOf(String location) {
        var digest = Credentials.digest(location);
        return root.resolve("lake").resolve(digest.substring(0, 2)).resolve(digest);
    }
}
