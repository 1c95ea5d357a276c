package io.tarn.writer.storage;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.Warehouse;
import java.util.Map;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * The files in one folder, and no others. Whoever may commit to a table chooses what its manifests name, so all that
 * they lead to is reached through this.
 */
public record FolderFiles(String folder, FileIO io) implements FileIO {
    public static FolderFiles of(TableMetadata table, FileIO io) {
        return new FolderFiles(table.location(), io);
    }

    public boolean has(String location) {
        return Warehouse.pathWithin(folder, location).isPresent();
    }

    /** For a file that a cache may answer for. */
    public String require(String location) {
        if (!has(location)) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "a table names the file %.1000s, which is outside %s. Another engine has changed it: roll it back there, or drop it. A job then loads it again."
                            .formatted(location, folder));
        }
        return location;
    }

    @Override
    public InputFile newInputFile(String location) {
        return io.newInputFile(require(location));
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return io.newInputFile(require(location), length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return io.newOutputFile(require(location));
    }

    @Override
    public void deleteFile(String location) {
        io.deleteFile(require(location));
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }
}
