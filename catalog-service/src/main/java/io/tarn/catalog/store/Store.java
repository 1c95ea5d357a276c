package io.tarn.catalog.store;

import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.service.ServiceContext;

/** The parts of the catalog's state, in PostgreSQL and in the warehouse. */
public record Store(Namespaces namespaces, Entries entries, Locations locations, MetadataFiles files, Commits commits) {
    public static Store of(ServiceContext services) {
        var database = services.database();
        var files = new MetadataFiles(services.warehouse());
        return new Store(
                new Namespaces(database),
                new Entries(database),
                new Locations(database, services.warehouse()),
                files,
                new Commits(database, files, names -> services.bus().publish(CatalogEndpoints.CHANGED, names)));
    }
}
