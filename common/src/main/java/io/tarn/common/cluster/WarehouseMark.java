package io.tarn.common.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;

/** A small file by which members prove that they see the same warehouse. The first one writes it, and the others read it. */
final class WarehouseMark {
    private WarehouseMark() {}

    static void write(Warehouse warehouse, String mark) {
        try (var out = warehouse.io().newOutputFile(location(warehouse)).createOrOverwrite()) {
            out.write(mark.getBytes(UTF_8));
        } catch (IOException | RuntimeException e) {
            throw unusable(warehouse, e);
        }
    }

    static void require(Warehouse warehouse, String mark) {
        if (!read(warehouse).equals(mark)) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the warehouse %s is not the one that the other members use. Give all the same TARN_WAREHOUSE: S3, or a folder that all have mounted."
                            .formatted(warehouse.location()));
        }
    }

    /** The mark names its place, since tables name their files by absolute location. */
    private static String location(Warehouse warehouse) {
        return "%s/cluster-%08x"
                .formatted(warehouse.location(), warehouse.location().hashCode());
    }

    private static String read(Warehouse warehouse) {
        try {
            var file = warehouse.io().newInputFile(location(warehouse));
            if (!file.exists()) {
                return "";
            }
            try (var in = file.newStream()) {
                return new String(in.readNBytes(100), UTF_8);
            }
        } catch (IOException | RuntimeException e) {
            throw unusable(warehouse, e);
        }
    }

    private static TarnException unusable(Warehouse warehouse, Exception cause) {
        return new TarnException(
                ErrorCode.STORAGE_ERROR,
                "the warehouse %s cannot be used (%s). Check that it is reachable and writable."
                        .formatted(warehouse.location(), cause.getMessage()),
                cause);
    }
}
