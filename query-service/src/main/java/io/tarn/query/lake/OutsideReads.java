package io.tarn.query.lake;

import static java.util.Objects.requireNonNull;

import io.tarn.common.definition.Secret;
import io.tarn.common.outside.FileGrant;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Function;
import org.apache.iceberg.io.FileIO;

/** How the tables of outside catalogs are read: by Tarn with their connection's keys, and by ClickHouse through Tarn. */
public record OutsideReads(OutsideCatalogs catalogs, LakeDatabase database, Secret key) {
    /** Longer than any query. */
    private static final Duration GRANTED_FOR = Duration.ofHours(24);

    <T> T withFiles(TableName table, Function<FileIO, T> work) {
        var catalog = catalogs.get(requireNonNull(table.connection()));
        try {
            return work.apply(catalog.filesOf(table));
        } catch (RuntimeException e) {
            throw catalog.explain(e);
        }
    }

    /** A table function that has this version, and no other. */
    String table(Version version) {
        var snapshot = version.snapshot();
        if (snapshot != null && version.name().connection() != null) {
            // If the store refuses, ClickHouse could not say why.
            withFiles(version.name(), snapshot::allManifests);
        }
        var grant = new FileGrant(
                version.name(),
                version.metadata().uuid(),
                snapshot == null ? null : snapshot.snapshotId(),
                version.schema().schemaId(),
                Instant.now().plus(GRANTED_FOR).getEpochSecond());
        var folder = database.catalogUrl().replaceFirst("/v1$", FileGrant.PATH) + grant.folder();
        return "icebergS3(%s, %s, 'unused', SETTINGS iceberg_metadata_file_path = %s)"
                .formatted(Quote.text(folder), Quote.text(grant.signed(key)), Quote.text(FileGrant.METADATA));
    }
}
