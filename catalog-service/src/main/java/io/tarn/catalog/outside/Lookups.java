package io.tarn.catalog.outside;

import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.IcebergConnection;
import io.tarn.common.outside.Committer;
import io.tarn.common.outside.OutsideCatalog;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.outside.OutsideEndpoints.Abilities;
import io.tarn.common.outside.OutsideEndpoints.Listing;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;
import io.tarn.common.stream.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks into outside catalogs. */
record Lookups(OutsideCatalogs catalogs, Definitions definitions) {
    private static final Logger LOG = LoggerFactory.getLogger(Lookups.class);
    private static final int CALLS_AT_ONCE = 8;

    /** Keeps the order. One call's failure lets the others end, since a commit that is interrupted may leave a lock. */
    static <T, R> List<R> sideBySide(Collection<T> items, Function<T, R> call) {
        var failure = new AtomicReference<RuntimeException>();
        var results = items.stream()
                .gather(Gatherers.mapConcurrent(CALLS_AT_ONCE, item -> {
                    try {
                        return failure.get() == null ? Optional.of(call.apply(item)) : Optional.<R>empty();
                    } catch (RuntimeException e) {
                        failure.compareAndSet(null, e);
                        return Optional.<R>empty();
                    }
                }))
                .flatMap(Optional::stream)
                .toList();
        var first = failure.get();
        if (first != null) {
            throw first;
        }
        return results;
    }

    Nothing logIn(String sealed) {
        var spec = definitions.unseal(sealed, IcebergConnection.class);
        try (var catalog = new OutsideCatalog(spec.catalog().name().toLowerCase(Locale.ROOT), spec)) {
            return logIn(catalog);
        }
    }

    Abilities test(String connection) {
        var catalog = catalogs.get(connection);
        logIn(catalog);
        return new Abilities(
                catalog.isWritable(), catalog.isWritable() && catalog.write(Committer::hasMultiTableCommits));
    }

    List<TableName> tables(Listing listing) {
        if (listing.connection() != null) {
            return tables(catalogs.get(listing.connection()), listing.namespace());
        }
        var connections = definitions.list(Definitions.CONNECTIONS).stream()
                .filter(stored -> stored.spec() instanceof IcebergConnection)
                .map(Definitions.Stored::name)
                .toList();
        return sideBySide(connections, this::tablesIfItAnswers).stream()
                .flatMap(List::stream)
                .toList();
    }

    private List<TableName> tablesIfItAnswers(String connection) {
        try {
            return tables(catalogs.get(connection), null);
        } catch (TarnException failure) {
            LOG.warn("A list of all tables lacks those of {}. {}", connection, failure.getMessage());
            return List.of();
        }
    }

    private static List<TableName> tables(OutsideCatalog catalog, @Nullable String namespace) {
        return sideBySide(namespace == null ? catalog.namespaces() : List.of(namespace), catalog::tablesIn).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Here the fault is most likely in the definition. */
    private static Nothing logIn(OutsideCatalog catalog) {
        try {
            catalog.logIn();
            return Nothing.NOTHING;
        } catch (TarnException failure) {
            throw failure.code() == ErrorCode.CATALOG_ERROR
                    ? new TarnException(ErrorCode.CATALOG_UNREACHABLE, failure.detail())
                    : failure;
        }
    }
}
