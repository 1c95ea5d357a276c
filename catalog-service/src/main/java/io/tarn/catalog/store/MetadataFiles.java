package io.tarn.catalog.store;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.Warehouse;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads, writes and deletes metadata files. A file never changes, so what is cached under its location is never stale. */
public final class MetadataFiles {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataFiles.class);
    private static final int PARALLEL_FILES = 16;
    private static final long CACHE_KIB = 64 * 1024;
    private static final Pattern VERSION = Pattern.compile("/(\\d{1,9})-[^/]*$");

    private final Warehouse warehouse;
    private final Cache<String, TableMetadata> cache = Caffeine.newBuilder()
            .maximumWeight(CACHE_KIB)
            .weigher((String _, TableMetadata metadata) -> roughKib(metadata))
            .executor(Runnable::run)
            .build();

    public MetadataFiles(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /** Each file costs a sync or a round trip, so many are handled side by side. Keeps the order. */
    public static <T, R> List<R> sideBySide(List<T> items, Function<T, R> work) {
        return items.size() == 1
                ? List.of(work.apply(items.getFirst()))
                : items.stream()
                        .gather(Gatherers.mapConcurrent(PARALLEL_FILES, work))
                        .toList();
    }

    public TableMetadata read(String location) {
        var metadata = cache.getIfPresent(location);
        if (metadata == null) {
            metadata = inWarehouse("read", location, () -> TableMetadataParser.read(warehouse.io(), location));
            cache.put(location, metadata);
        }
        return metadata;
    }

    /** @return the metadata with the location of its file */
    TableMetadata write(TableMetadata metadata, @Nullable String baseLocation) {
        var version = VERSION.matcher(requireNonNullElse(baseLocation, ""));
        var location = String.format(
                Locale.ROOT,
                "%s/metadata/%05d-%s%s",
                metadata.location(),
                version.find() ? Integer.parseInt(version.group(1)) + 1 : 0,
                UUID.randomUUID(),
                TableMetadataParser.getFileExtension(metadata.property(
                        TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT)));
        // The name is new, and to overwrite spares S3 the look-up.
        inWarehouse("written", location, () -> {
            TableMetadataParser.overwrite(metadata, warehouse.io().newOutputFile(location));
            return Nothing.NOTHING;
        });
        var written = TableMetadata.buildFrom(metadata)
                .discardChanges()
                .withMetadataLocation(location)
                .build();
        cache.put(location, written);
        return written;
    }

    /** Deletes the files that have dropped out of the table's metadata log, if the table asks for that. */
    void retire(String baseLocation, TableMetadata current) {
        quietly(baseLocation, () -> {
            if (current.propertyAsBoolean(
                    TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                    TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED_DEFAULT)) {
                var kept = new HashSet<>(current.previousFiles());
                read(baseLocation).previousFiles().stream()
                        .filter(entry -> !kept.contains(entry) && Locations.isInside(current.location(), entry.file()))
                        .forEach(entry -> delete(entry.file()));
            }
        });
        cache.invalidate(baseLocation);
    }

    void delete(String location) {
        cache.invalidate(location);
        quietly(location, () -> warehouse.io().deleteFile(location));
    }

    /** For a table that the catalog no longer has. */
    public void deleteFolder(String location) {
        quietly(location, () -> warehouse.deletePrefix(location));
    }

    private static <T> T inWarehouse(String verb, String location, Supplier<T> access) {
        try {
            return access.get();
        } catch (RuntimeException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "the metadata file %s cannot be %s (%s). Check the warehouse."
                            .formatted(location, verb, e.getMessage()),
                    e);
        }
    }

    /** The outcome of the commit is settled, and a file left behind must not change it. */
    private static void quietly(String location, Runnable deletion) {
        try {
            deletion.run();
        } catch (RuntimeException e) {
            LOG.warn("Files at {} are no longer needed but could not be deleted", location, e);
        }
    }

    private static int roughKib(TableMetadata metadata) {
        int columns = metadata.schemas().stream()
                .mapToInt(schema -> schema.columns().size())
                .sum();
        return 4
                + 2 * metadata.snapshots().size()
                + columns / 4
                + metadata.previousFiles().size() / 4;
    }
}
