package io.tarn.query.lake;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.lake.Manifests;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** Pins lake tables, and writes the SQL with which ClickHouse reads them right. */
public final class Lake {
    /** How {@link #unknown} starts. */
    public static final String NO_TABLE = "there is no table ";

    private static final String NO_PRUNING = "use_iceberg_partition_pruning = 0";

    /** ClickHouse takes these only for a whole query. */
    public static final Map<String, String> NO_STATISTICS = Map.of(
            "input_format_parquet_filter_push_down", "0",
            "input_format_parquet_page_filter_push_down", "0",
            "input_format_parquet_bloom_filter_push_down", "0");

    private final Bus bus;
    private final FileIO io;
    private final OutsideReads outside;
    private final Traps traps;
    private final FileLists fileLists = new FileLists();

    public Lake(Bus bus, FileIO io, OutsideReads outside) {
        this.outside = outside;
        this.bus = bus;
        this.io = io;
        traps = new Traps(io);
    }

    /** Data and delete files, without their statistics and perhaps their sequence numbers. */
    public List<ContentFile<?>> files(Version version) {
        var snapshot = version.snapshot();
        return snapshot == null
                ? List.of()
                : fileLists.of(
                        snapshot,
                        () -> withFiles(version, files -> fileLists.read(snapshot, version.metadata(), files)));
    }

    public List<TableName> tables() {
        return bus.call(CatalogEndpoints.ALL_TABLES, Nothing.NOTHING);
    }

    /** @param connection null for every outside catalog that answers */
    public List<TableName> outsideTables(@Nullable String connection) {
        return bus.call(OutsideEndpoints.TABLES, new OutsideEndpoints.Listing(connection, null));
    }

    /** Versions that show whole source transactions. Tables that do not exist are left out. */
    public Map<TableName, Version> pin(Collection<TableName> tables) {
        var versions = new HashMap<TableName, Version>();
        tables.stream()
                .filter(name -> name.toString().indexOf('\0') < 0)
                .collect(groupingBy(
                        name -> name.connection() == null ? CatalogEndpoints.PIN : OutsideEndpoints.PIN, toSet()))
                .forEach((catalog, names) -> bus.call(catalog, names)
                        .forEach((name, pinned) -> versions.put(name, Version.of(name, pinned))));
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
        boolean inLake = version.name().connection() == null;
        boolean direct = inLake && !mayLoseNulls(version);
        var from = from(version, direct ? LakeDatabase.table(version.name()) : outside.table(version), Stream.empty());
        var snapshot = version.snapshot();
        if (snapshot == null) {
            return from + " LIMIT 0";
        }
        var settings = new StringJoiner(", ", " SETTINGS ", "").setEmptyValue("");
        if (direct) {
            settings.add("iceberg_snapshot_id = " + snapshot.snapshotId());
        }
        boolean farPartitions = withFiles(version, files -> {
            DeletionVectors.refuseAny(version, files);
            return (inLake ? traps : new Traps(files)).hasFarPartitions(version.metadata(), snapshot);
        });
        if (farPartitions || Traps.misreadsBounds(version.metadata())) {
            settings.add(NO_PRUNING);
        }
        return from + " " + filter + settings;
    }

    /** ClickHouse takes an equality delete on one column to delete its NULLs too, unless it reads through Tarn. */
    private boolean mayLoseNulls(Version version) {
        var snapshot = version.snapshot();
        return snapshot != null
                && Manifests.mayHaveEqualityDeletes(snapshot)
                && files(version).stream()
                        .map(ContentFile::equalityFieldIds)
                        .filter(key -> key != null && key.size() == 1)
                        .map(key -> version.schema().asStruct().field(key.getFirst()))
                        .anyMatch(column -> column == null || column.isOptional());
    }

    private <T> T withFiles(Version version, Function<FileIO, T> work) {
        return version.name().connection() == null ? work.apply(io) : outside.withFiles(version.name(), work);
    }

    /** For readers that Tarn cannot pin. It stays right whatever rows later commits add. */
    String selectLatest(Version version) {
        var guarded = version.schema().columns().stream()
                .filter(column -> NestedNulls.mayBeIn(version, column))
                .map(column -> NestedNulls.guarded(version, column));
        return from(version, LakeDatabase.table(version.name()), guarded)
                + (mayLoseNulls(version)
                        ? " WHERE NOT throwIf(materialize(1), %s)"
                                .formatted(Quote.text(
                                        "%s has equality deletes on a column that may be NULL, which ClickHouse misreads. Use Tarn's SQL or a layer, or compact the table"
                                                .formatted(version.name())))
                        : "")
                + (Traps.misreadsBounds(version.metadata()) || Traps.isPartitionedByTime(version.metadata())
                        ? " SETTINGS " + NO_PRUNING
                        : "");
    }

    private static String from(Version version, String table, Stream<String> guardedColumns) {
        var refusals = Traps.truncatedColumns(version).stream()
                .map(column -> "throwIf(isNotNull(%1$s), %2$s) AS %1$s"
                        .formatted(
                                Quote.name(column),
                                Quote.text(
                                        "column '%s' of %s has the type time, whose fractions ClickHouse drops. Leave it out, or store it as a string"
                                                .formatted(column, version.name()))));
        var replaced = Stream.concat(refusals, guardedColumns).collect(joining(", "));
        return "SELECT *%s FROM %s".formatted(replaced.isEmpty() ? "" : " REPLACE (" + replaced + ")", table);
    }
}
