package io.tarn.query.lake;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.lake.Manifests;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;

/** Pins lake tables, and writes the SQL with which ClickHouse reads them right. */
public final class Lake {
    /** How {@link #unknown} starts. */
    public static final String NO_TABLE = "there is no table ";

    private static final int CACHED_FILES = 20_000;
    private static final String NO_PRUNING = "use_iceberg_partition_pruning = 0";

    /** ClickHouse takes these only for a whole query. */
    public static final Map<String, String> NO_STATISTICS = Map.of(
            "input_format_parquet_filter_push_down", "0",
            "input_format_parquet_page_filter_push_down", "0",
            "input_format_parquet_bloom_filter_push_down", "0");

    private final Bus bus;
    private final FileIO io;
    private final Traps traps;
    private final Cache<String, List<ContentFile<?>>> filesByManifest = Caffeine.newBuilder()
            .maximumWeight(CACHED_FILES)
            .<String, List<ContentFile<?>>>weigher((_, files) -> files.size() + 1)
            .build();

    public Lake(Bus bus, FileIO io) {
        this.bus = bus;
        this.io = io;
        traps = new Traps(io);
    }

    /** Data and delete files, without their statistics. */
    public List<ContentFile<?>> files(Version version) {
        var snapshot = version.snapshot();
        return snapshot == null
                ? List.of()
                : snapshot.allManifests(io).stream()
                        .flatMap(manifest ->
                                filesByManifest
                                        .get(manifest.path(), _ -> Manifests.files(manifest, version.metadata(), io))
                                        .stream())
                        .toList();
    }

    public List<TableName> tables() {
        return bus.call(CatalogEndpoints.ALL_TABLES, Nothing.NOTHING);
    }

    /** Versions that show whole source transactions. Tables that do not exist are left out. */
    public Map<TableName, Version> pin(Collection<TableName> tables) {
        var versions = new HashMap<TableName, Version>();
        var storable = tables.stream()
                .filter(name -> name.toString().indexOf('\0') < 0)
                .collect(toSet());
        if (!storable.isEmpty()) {
            bus.call(CatalogEndpoints.PIN, storable)
                    .forEach((name, pinned) -> versions.put(name, Version.of(name, pinned)));
        }
        return versions;
    }

    public static TarnException unknown(TableName table) {
        return new TarnException(ErrorCode.UNKNOWN_TABLE, NO_TABLE + table + ". SHOW TABLES lists them.");
    }

    /** The settings that a query of these tables needs. */
    public static Map<String, String> options(Collection<Version> versions) {
        return versions.stream().map(Version::metadata).anyMatch(Traps::misreadsStatistics) ? NO_STATISTICS : Map.of();
    }

    public String select(Version version) {
        return select(version, "");
    }

    /** @param filter empty, or a WHERE clause that may use {@code _file} and {@code _row_number} */
    public String select(Version version, String filter) {
        var snapshot = version.snapshot();
        if (snapshot == null) {
            return from(version) + " LIMIT 0";
        }
        DeletionVectors.refuseAny(version, io);
        return "%s %s SETTINGS iceberg_snapshot_id = %s%s"
                .formatted(
                        from(version),
                        filter,
                        snapshot.snapshotId(),
                        Traps.misreadsBounds(version.metadata()) || traps.hasFarPartitions(version.metadata(), snapshot)
                                ? ", " + NO_PRUNING
                                : "");
    }

    /** For readers that Tarn cannot pin. It stays right whatever rows later commits bring. */
    static String selectLatest(Version version) {
        return from(version)
                + (Traps.misreadsBounds(version.metadata()) || Traps.isPartitionedByTime(version.metadata())
                        ? " SETTINGS " + NO_PRUNING
                        : "");
    }

    private static String from(Version version) {
        var refusals = Traps.truncatedColumns(version).stream()
                .map(column -> "throwIf(isNotNull(%1$s), %2$s) AS %1$s"
                        .formatted(
                                Quote.name(column),
                                Quote.text(
                                        "column '%s' of %s has the type time, whose fractions ClickHouse drops. Leave it out, or store it as a string"
                                                .formatted(column, version.name()))))
                .collect(joining(", "));
        return "SELECT *%s FROM %s"
                .formatted(refusals.isEmpty() ? "" : " REPLACE (" + refusals + ")", LakeDatabase.table(version.name()));
    }
}
