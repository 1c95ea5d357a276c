package io.tarn.catalog.store;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.lake.SnapshotFacts;
import io.tarn.common.service.Readings;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Database;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;

/** The size and tidiness of the lake, added up by the job or layer that writes the tables. */
public final class LakeMetrics {
    private static final Duration VALID_FOR = Duration.ofSeconds(5);

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    private enum Figure {
        TABLES("Tables in the lake", _ -> 1),
        SNAPSHOTS("Snapshots that are kept", table -> table.snapshots().size()),
        DATA_FILES("Current data files", table -> SnapshotFacts.total(table, SnapshotSummary.TOTAL_DATA_FILES_PROP)),
        DELETE_FILES(
                "Current delete files", table -> SnapshotFacts.total(table, SnapshotSummary.TOTAL_DELETE_FILES_PROP)),
        STORED_ROWS(
                "Rows in current data files, deleted ones too",
                table -> SnapshotFacts.total(table, SnapshotSummary.TOTAL_RECORDS_PROP)),
        DELETED_ROWS(
                "Stored rows that are deleted",
                table -> SnapshotFacts.total(table, SnapshotSummary.TOTAL_POS_DELETES_PROP)),
        SIZE_BYTES(
                "The size of current files", table -> SnapshotFacts.total(table, SnapshotSummary.TOTAL_FILE_SIZE_PROP));

        private final String help;
        private final ToLongFunction<TableMetadata> of;

        Figure(String help, ToLongFunction<TableMetadata> of) {
            this.help = help;
            this.of = of;
        }
    }

    private final Database database;
    private final MetadataFiles files;

    /** By metadata file, so that only the tables that have changed are read again. */
    private Map<String, Map<Figure, Long>> known = Map.of();

    private LakeMetrics(Database database, MetadataFiles files) {
        this.database = database;
        this.files = files;
    }

    public static void register(ServiceContext services, MetadataFiles files) {
        Readings.onScrape(services.metrics(), VALID_FOR, new LakeMetrics(services.database(), files)::read);
    }

    private synchronized void read(Readings readings) {
        var tables =
                database.query("SELECT coalesce(stream, 'other'), metadata_location FROM tables WHERE kind = 'TABLE'");
        var figures = MetadataFiles.sideBySide(tables, table -> figures(table.getString(1)));
        var current = new HashMap<String, Map<Figure, Long>>();
        var sums = new HashMap<String, Map<Figure, Long>>();
        for (int at = 0; at < tables.size(); at++) {
            current.put(tables.get(at).getString(1), figures.get(at));
            var sum = sums.computeIfAbsent(tables.get(at).getString(0), _ -> new EnumMap<>(Figure.class));
            figures.get(at).forEach((figure, value) -> sum.merge(figure, value, Long::sum));
        }
        known = current;
        sums.forEach((writer, sum) -> sum.forEach((figure, value) -> readings.add(
                "tarn_lake_" + figure.name().toLowerCase(Locale.ROOT), figure.help, value, "writer", writer)));
    }

    private Map<Figure, Long> figures(String file) {
        var cached = known.get(file);
        if (cached != null && !cached.isEmpty()) {
            return cached;
        }
        try {
            var table = files.table(file).metadata();
            return Stream.of(Figure.values()).collect(toMap(figure -> figure, figure -> figure.of.applyAsLong(table)));
        } catch (RuntimeException _) {
            // One table that cannot be read, or was just dropped, does not hide the others.
            return Map.of();
        }
    }
}
