package io.tarn.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Gatherers;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads, writes and deletes metadata files. A file never changes, so what is cached under its location is never stale. */
public final class MetadataFiles {
    private static final Logger LOG = LoggerFactory.getLogger(MetadataFiles.class);
    private static final int PARALLEL_FILES = 16;
    private static final long CACHE_KIB = 96 * 1024;
    private static final int LARGEST_MIB = 32;
    private static final Pattern VERSION = Pattern.compile("/(\\d{1,9})-[^/]*$");

    private final Warehouse warehouse;
    private final Cache<String, TableFile> cache = Caffeine.newBuilder()
            .maximumWeight(CACHE_KIB)
            .weigher((String _, TableFile file) -> file.roughKib())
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

    public TableFile table(String file) {
        var table = cache.getIfPresent(file);
        if (table == null) {
            table = new TableFile(read(file, json -> TableMetadataParser.fromJson(file, json)));
            cache.put(file, table);
        }
        return table;
    }

    /** @param location the table's, as PostgreSQL has it */
    public TableFile table(String file, String location) {
        var table = table(file);
        if (!table.metadata().location().equals(location)) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "the metadata file %s was changed after its commit, and names another location. Restore it, or drop the table."
                            .formatted(file));
        }
        return table;
    }

    public ViewMetadata view(String file) {
        return read(file, json -> ViewMetadataParser.fromJson(file, json));
    }

    /** The cache would hide that a file is gone until the next start. On S3, to look would cost a round trip. */
    public void requirePresentIfLocal(String file) {
        if (file.startsWith("file:") && !warehouse.io().newInputFile(file).exists()) {
            throw new NotFoundException(
                    "Failed to open input stream for file: %s. Restore it, or drop the table.", file);
        }
    }

    /** @return with the location of its file */
    TableFile write(TableMetadata metadata, @Nullable String baseLocation) {
        var json = new TableFile(metadata).json();
        var file = write(json, metadata.location(), metadata.properties(), baseLocation);
        var written = new TableFile(
                TableMetadata.buildFrom(metadata)
                        .discardChanges()
                        .withMetadataLocation(file)
                        .build(),
                json);
        cache.put(file, written);
        return written;
    }

    /** @return the location of its file */
    String write(ViewMetadata view, @Nullable String baseLocation) {
        return write(ViewMetadataParser.toJson(view).getBytes(UTF_8), view.location(), view.properties(), baseLocation);
    }

    private String write(byte[] json, String location, Map<String, String> properties, @Nullable String baseLocation) {
        if (json.length > LARGEST_MIB << 20) {
            throw TarnException.invalid(
                    "the metadata of %s would be over %d MiB. Expire snapshots, or remove properties."
                            .formatted(location, LARGEST_MIB));
        }
        var file = newFile(location, properties, baseLocation);
        // The name is new, and to overwrite spares S3 the look-up.
        try (var raw = warehouse.io().newOutputFile(file).createOrOverwrite();
                var out = isCompressed(file) ? new GZIPOutputStream(raw) : raw) {
            out.write(json);
        } catch (IOException | RuntimeException e) {
            throw storageError("written", file, e);
        }
        return file;
    }

    /** Deletes the files that have dropped out of the table's metadata log, if the table asks for that. */
    void retire(String baseLocation, TableMetadata current) {
        quietly(baseLocation, () -> {
            if (current.propertyAsBoolean(
                    TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                    TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED_DEFAULT)) {
                var kept = new HashSet<>(current.previousFiles());
                table(baseLocation).metadata().previousFiles().stream()
                        .filter(entry -> !kept.contains(entry) && Locations.isInside(current.location(), entry.file()))
                        .forEach(entry -> delete(entry.file()));
            }
        });
        cache.invalidate(baseLocation);
    }

    void delete(String file) {
        cache.invalidate(file);
        quietly(file, () -> warehouse.io().deleteFile(file));
    }

    /** Deletes a dropped table's folder, but not data files that it says others use. */
    public void purge(Entry dropped) {
        quietly(dropped.location(), () -> {
            boolean ownsData = table(dropped.metadataLocation())
                    .metadata()
                    .propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
            cache.invalidate(dropped.metadataLocation());
            warehouse.deletePrefix(dropped.location() + (ownsData ? "" : "/metadata"));
        });
    }

    /** For a table that the catalog no longer has. */
    public void deleteFolder(String location) {
        quietly(location, () -> warehouse.deletePrefix(location));
    }

    private <T> T read(String file, Function<String, T> parser) {
        try (var raw = warehouse.io().newInputFile(file).newStream();
                var in = isCompressed(file) ? new GZIPInputStream(raw) : raw) {
            var json = in.readNBytes(LARGEST_MIB << 20);
            if (in.read() >= 0) {
                throw new IOException("it is over %d MiB".formatted(LARGEST_MIB));
            }
            return parser.apply(new String(json, UTF_8));
        } catch (IOException | RuntimeException e) {
            throw storageError("read", file, e);
        }
    }

    private static String newFile(String location, Map<String, String> properties, @Nullable String baseLocation) {
        var wanted = properties.getOrDefault(TableProperties.WRITE_METADATA_LOCATION, "");
        var version = VERSION.matcher(requireNonNullElse(baseLocation, ""));
        return String.format(
                Locale.ROOT,
                "%s/%05d-%s%s",
                Locations.isInside(location, wanted) ? wanted : location + "/metadata",
                version.find() ? Integer.parseInt(version.group(1)) + 1 : 0,
                UUID.randomUUID(),
                TableMetadataParser.getFileExtension(properties.getOrDefault(
                        TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT)));
    }

    private static boolean isCompressed(String file) {
        return TableMetadataParser.Codec.fromFileName(file) == TableMetadataParser.Codec.GZIP;
    }

    private static TarnException storageError(String verb, String file, Exception cause) {
        return new TarnException(
                ErrorCode.STORAGE_ERROR,
                "the metadata file %s cannot be %s (%s). Check the warehouse."
                        .formatted(file, verb, cause.getMessage()),
                cause);
    }

    /** The outcome of the commit is settled, and a file left behind must not change it. */
    private static void quietly(String location, Runnable deletion) {
        try {
            deletion.run();
        } catch (RuntimeException e) {
            LOG.warn("Files at {} are no longer needed but could not be deleted", location, e);
        }
    }
}
