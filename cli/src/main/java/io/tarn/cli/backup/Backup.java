package io.tarn.cli.backup;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tarn.cli.serve.Stores;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.common.definition.Interval;
import io.tarn.common.json.Json;
import io.tarn.common.lake.Manifests;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.KeyProof;
import io.tarn.common.state.StateCopy;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Gatherers;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.view.ViewMetadataParser;
import org.jspecify.annotations.Nullable;

/**
 * Saves a running or stopped Tarn as it is at one moment. PostgreSQL alone would not do: within minutes, maintenance
 * deletes the files that its catalog names. So those are copied, or else held where they are.
 */
public final class Backup {
    private static final Duration TIME_TO_COPY = Duration.ofDays(2);

    private final Stores stores;
    private final Warehouse warehouse;
    private final BackupFolder folder;
    private final String holder = "backup/" + UUID.randomUUID();
    private boolean holding;

    private Backup(Stores stores, Warehouse warehouse, BackupFolder folder) {
        this.stores = stores;
        this.warehouse = warehouse;
        this.folder = folder;
    }

    /**
     * @param hold how long the lake keeps the files, which are then not copied; null to copy them
     * @return what was saved, in words
     */
    public static String make(Stores stores, Path root, @Nullable Duration hold) throws IOException {
        try (var entries = Files.list(PrivateFiles.folder(root))) {
            if (entries.findAny().isPresent()) {
                throw TarnException.invalid("%s is not empty. Name a new folder.".formatted(root));
            }
        }
        try (var warehouse = Warehouse.open(stores.warehouse())) {
            var backup = new Backup(stores, warehouse, new BackupFolder(root));
            BackupFolder.Summary summary = null;
            try {
                summary = backup.save(hold);
            } finally {
                if (backup.holding && (hold == null || summary == null)) {
                    backup.change("DELETE FROM snapshot_holds WHERE holder = ?", backup.holder);
                }
            }
            return "Saved the state and %d tables in %s. Their %d files are %s.%nThe key that encrypts secrets is not in it: keep TARN_SECRET_KEY, or %s, elsewhere."
                    .formatted(
                            summary.tables(),
                            root,
                            summary.files(),
                            hold == null ? "in it too" : "held in the warehouse for " + new Interval(hold),
                            stores.home().resolve("secret-key"));
        }
    }

    private BackupFolder.Summary save(@Nullable Duration hold) throws IOException {
        var at = Instant.now();
        List<String> tables;
        String keyProof;
        try (var state = new StateCopy(stores.postgres())) {
            state.requireTarn();
            keyProof = KeyProof.make(stores.home());
            tables = locations(state, "TABLE");
            var held = Set.copyOf(column(
                    state,
                    "SELECT snapshot_id FROM snapshot_holds WHERE until > now() AND holder NOT LIKE 'backup/%'"));
            var snapshots = tables.stream()
                    .gather(Gatherers.mapConcurrent(
                            BackupFolder.SIDE_BY_SIDE, location -> saveMetadata(location, held)))
                    .flatMap(List::stream)
                    .distinct()
                    .toArray(Long[]::new);
            change(
                    "INSERT INTO snapshot_holds SELECT ?, unnest(?), now() + make_interval(secs => ?)",
                    holder,
                    snapshots,
                    requireNonNullElse(hold, TIME_TO_COPY).toSeconds());
            holding = true;
            for (var view : locations(state, "VIEW")) {
                write(
                        view,
                        ViewMetadataParser.toJson(
                                ViewMetadataParser.read(warehouse.io().newInputFile(view))));
            }
            state.dumpTo(folder.state());
        }
        long files = 0;
        try (var list = Files.newBufferedWriter(folder.fileList())) {
            for (var table : tables) {
                files += saveFiles(
                        TableMetadataParser.fromJson(Files.readString(folder.copyOf(table))), list, hold == null);
            }
        }
        var summary = new BackupFolder.Summary(at, warehouse.location(), keyProof, tables.size(), files, hold == null);
        PrivateFiles.write(folder.summaryFile(), Json.write(summary));
        return summary;
    }

    /** Of the table's history, only what tags, branches and layers stand on is kept. Returns those snapshots. */
    private List<Long> saveMetadata(String location, Set<String> held) {
        if (!BackupFolder.isInside(warehouse, location)) {
            throw TarnException.invalid(
                    "the catalog has tables outside the warehouse %s. Set TARN_WAREHOUSE as for the server."
                            .formatted(warehouse.location()));
        }
        var whole = TableMetadataParser.read(warehouse.io(), location);
        var named = whole.refs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
        var past = whole.snapshots().stream()
                .map(Snapshot::snapshotId)
                .filter(id -> !named.contains(id) && !held.contains(id.toString()))
                .toList();
        var kept = TableMetadata.buildFrom(whole)
                .removeSnapshots(past)
                .discardChanges()
                .build();
        write(location, TableMetadataParser.toJson(kept));
        return kept.snapshots().stream().map(Snapshot::snapshotId).toList();
    }

    private int saveFiles(TableMetadata table, Writer list, boolean copy) throws IOException {
        var files = new LinkedHashSet<String>();
        for (var snapshot : table.snapshots()) {
            Optional.ofNullable(snapshot.manifestListLocation()).ifPresent(files::add);
            for (ManifestFile manifest : snapshot.allManifests(warehouse.io())) {
                if (files.add(manifest.path())) {
                    Manifests.files(manifest, table, warehouse.io()).stream()
                            .map(ContentFile::location)
                            .forEach(files::add);
                }
            }
        }
        table.statisticsFiles().stream().map(StatisticsFile::path).forEach(files::add);
        table.partitionStatisticsFiles().stream()
                .map(PartitionStatisticsFile::path)
                .forEach(files::add);
        for (var file : files) {
            // Another engine's manifest may name anything.
            if (!BackupFolder.isInside(warehouse, file)) {
                throw TarnException.invalid(
                        "the table at %s has the file %s, outside the warehouse. Rewrite or drop that table."
                                .formatted(table.location(), file));
            }
            list.write(Json.write(file) + "\n");
        }
        if (copy) {
            files.stream()
                    .gather(Gatherers.mapConcurrent(BackupFolder.SIDE_BY_SIDE, this::copy))
                    .forEach(_ -> {});
        }
        return files.size();
    }

    /** Tables may share a file. */
    private long copy(String location) {
        try (var in = warehouse.io().newInputFile(location).newStream()) {
            return Files.copy(in, target(location), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException | RuntimeException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "%s could not be copied (%s). If its table was dropped meanwhile, back up again."
                            .formatted(location, e),
                    e);
        }
    }

    private void write(String location, String text) {
        try {
            Files.writeString(target(location), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path target(String location) throws IOException {
        var file = folder.copyOf(location);
        Files.createDirectories(file.getParent());
        return file;
    }

    /** At once, outside the transaction that is being dumped. */
    private void change(String statement, Object... parameters) {
        try (var state = new StateCopy(stores.postgres())) {
            state.query(statement, parameters);
            state.commit();
        }
    }

    /** A home that is saved before its upgrade may not have the column yet. */
    private static List<String> locations(StateCopy state, String kind) {
        return column(
                state,
                "SELECT metadata_location FROM tables WHERE coalesce(to_jsonb(tables) ->> 'kind', 'TABLE') = ?",
                kind);
    }

    private static List<String> column(StateCopy state, String query, Object... parameters) {
        return state.query(query, parameters).stream().map(List::getFirst).toList();
    }
}
