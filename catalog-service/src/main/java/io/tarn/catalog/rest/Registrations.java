package io.tarn.catalog.rest;

import io.tarn.catalog.store.Kind;
import io.tarn.catalog.store.Locations;
import io.tarn.catalog.store.Pointer;
import io.tarn.catalog.store.Store;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** Gives a name to a table or view whose files exist. */
final class Registrations {
    private final Store store;

    Registrations(Store store) {
        this.store = store;
    }

    /**
     * @param replaced the metadata file that the name must still point at; null if the name is to be new
     * @param locationIn reads the file, and gives the location that it names
     */
    void register(
            RestCall call,
            Kind kind,
            TableIdentifier name,
            @Nullable String replaced,
            String file,
            UnaryOperator<String> locationIn) {
        store.namespaces().requireExists(name.namespace());
        if (replaced == null) {
            store.entries().requireFree(name, kind);
        }
        var rights = call.caller().rights();
        var fileIsApart = store.locations().claim(name, file, rights);
        var location = read(kind, file, locationIn);
        var folderIsApart = store.locations().claim(name, location, rights);
        if (!Locations.isInside(location, file)) {
            throw TarnException.invalid(
                    "the metadata file '%s' is outside the location that it names. Copy it to %s/metadata/."
                            .formatted(file, location));
        }
        store.commits()
                .point(
                        null,
                        List.of(new Pointer(kind, name, replaced, location, file, null)),
                        Receipts.after(List.of(fileIsApart, folderIsApart), call));
    }

    private static String read(Kind kind, String file, UnaryOperator<String> locationIn) {
        try {
            return locationIn.apply(file);
        } catch (TarnException e) {
            // The cause could quote the file.
            throw new TarnException(
                    ErrorCode.INVALID_REQUEST,
                    "'%s' is not a %s's metadata file that Tarn can read. Check the location."
                            .formatted(file, kind.name().toLowerCase(Locale.ROOT)),
                    e);
        }
    }
}
