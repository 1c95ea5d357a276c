package io.tarn.writer.session;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.outside.OutsideCatalog;
import io.tarn.common.stream.TableName;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.storage.FolderFiles;
import io.tarn.writer.storage.Storage;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;

/** What sessions work with, for each catalog that they write to. All share one budget of memory and one set of caches. */
public final class Destinations {
    private final Surroundings lake;
    private final Function<String, OutsideCatalog> catalogs;

    /** An edit of a connection makes another catalog, and sessions go on with the earlier one until they end. */
    private final Map<OutsideCatalog, Surroundings> outside = new ConcurrentHashMap<>();

    /** @param catalogs by the name of their connection */
    public Destinations(Surroundings lake, Function<String, OutsideCatalog> catalogs) {
        this.lake = lake;
        this.catalogs = catalogs;
    }

    public Surroundings lake() {
        return lake;
    }

    public Surroundings of(String connection) {
        if (connection.equals(ConnectionSpec.LAKE)) {
            return lake;
        }
        var catalog = catalogs.apply(connection);
        var known = outside.get(catalog);
        if (known != null) {
            return known;
        }
        var warehouse = catalog.warehouse();
        return outside.computeIfAbsent(catalog, _ -> over(warehouse));
    }

    public FileIO filesOf(TableName table) {
        return table.connection() == null
                ? new FolderFiles(lake.warehouse().location(), lake.storage().io())
                : catalogs.apply(table.connection()).filesOf(table);
    }

    public CompletableFuture<Void> deleteExpiredFiles() {
        return CompletableFuture.allOf(Stream.concat(Stream.of(lake), outside.values().stream())
                .map(around -> around.maintenance().deleteExpiredFiles())
                .toArray(CompletableFuture[]::new));
    }

    private Surroundings over(Warehouse warehouse) {
        var shared = lake.storage();
        var storage = new Storage(warehouse.io(), shared.indexes(), shared.pages(), shared.budget(), shared.metrics());
        return new Surroundings(
                lake.bus(), warehouse, storage, lake.loads(), lake.maintenance().over(storage, warehouse));
    }
}
