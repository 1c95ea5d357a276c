package io.tarn.query.lake;

import io.tarn.common.lake.Manifests;
import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.FileIO;

/** ClickHouse reads a table of Iceberg's format 3 only for as long as it has no deletion vectors. */
public final class DeletionVectors {
    private static final int SINCE_FORMAT = 3;

    private DeletionVectors() {}

    /** For one read. */
    static void refuseAny(Version version, FileIO io) {
        var table = version.metadata();
        if (table.formatVersion() >= SINCE_FORMAT
                && Stream.ofNullable(version.snapshot())
                        .flatMap(snapshot -> snapshot.deleteManifests(io).stream())
                        .flatMap(manifest -> Manifests.files(manifest, table, io).stream())
                        .anyMatch(file -> file.format() == FileFormat.PUFFIN)) {
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "%s has deletion vectors, which ClickHouse cannot read. Use another engine, compact the table first, or have it written in format 2."
                            .formatted(version.name()));
        }
    }

    /** For what goes on reading a table, and would fail with the first update or delete that a job makes to it. */
    public static void refuseToFollow(Version version) {
        var snapshot = version.snapshot();
        if (version.metadata().formatVersion() >= SINCE_FORMAT
                && snapshot != null
                && snapshot.summary() != null
                && snapshot.summary().containsKey(SnapshotFacts.COMMIT)) {
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "%s is written with format_version 3, whose deletion vectors ClickHouse cannot read. Read a job's table of format 2 instead."
                            .formatted(version.name()));
        }
    }
}
