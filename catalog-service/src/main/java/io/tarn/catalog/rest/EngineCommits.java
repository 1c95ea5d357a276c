package io.tarn.catalog.rest;

import static java.util.Objects.requireNonNullElse;

import io.tarn.catalog.store.Commits;
import io.tarn.catalog.store.Locations;
import io.tarn.catalog.store.MetadataFiles;
import io.tarn.catalog.store.Namespaces;
import io.tarn.catalog.store.TableChange;
import io.tarn.catalog.store.Tables;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RetryableValidationException;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Turns the requests of other engines into commits. */
final class EngineCommits {
    private static final int ATTEMPTS = 10;

    private final Database database;
    private final Namespaces namespaces;
    private final Tables tables;
    private final MetadataFiles files;
    private final Locations locations;
    private final Commits commits;

    EngineCommits(ServiceContext context, Namespaces namespaces, Tables tables, MetadataFiles files, Commits commits) {
        database = context.database();
        locations = new Locations(context.warehouse());
        this.namespaces = namespaces;
        this.tables = tables;
        this.files = files;
        this.commits = commits;
    }

    TableMetadata create(Namespace namespace, CreateTableRequest request) {
        var name = TableIdentifier.of(namespace, request.name());
        namespaces.requireExists(namespace);
        if (tables.metadataLocation(name).isPresent()) {
            throw Tables.taken(name);
        }
        var metadata = TableMetadata.newTableMetadata(
                request.schema(),
                requireNonNullElse(request.spec(), PartitionSpec.unpartitioned()),
                requireNonNullElse(request.writeOrder(), SortOrder.unsorted()),
                requireNonNullElse(request.location(), locations.fresh(name)),
                NamespaceCalls.withoutNulls(request.properties()));
        var creation = List.of(new TableChange(name, null, metadata, null));
        var steps = guardLocations(creation);
        return request.stageCreate()
                ? metadata
                : commits.commit(null, creation, steps).getFirst();
    }

    TableMetadata register(Namespace namespace, RegisterTableRequest request) {
        var name = TableIdentifier.of(namespace, request.name());
        namespaces.requireExists(namespace);
        var replaced = tables.metadataLocation(name).orElse(null);
        if (replaced != null && !request.overwrite()) {
            throw Tables.taken(name);
        }
        tables.stream(name).ifPresent(stream -> {
            throw new TarnException(
                    ErrorCode.TABLE_NOT_OWNED,
                    "%s is written by '%s'. Drop or rename it first.".formatted(name, stream));
        });
        var metadata = readForeign(request.metadataLocation());
        var registration = List.of(new TableChange(name, replaced, metadata, null));
        commits.point(null, registration, guardLocations(registration));
        return metadata;
    }

    /** A commit that loses a race is tried again, for as long as its requirements still hold. */
    List<TableMetadata> commit(List<UpdateTableRequest> requests) {
        if (requests.stream().map(UpdateTableRequest::identifier).distinct().count() < requests.size()) {
            throw TarnException.invalid(
                    "the transaction names a table twice. Put all of a table's updates in one entry.");
        }
        for (int attempt = 1; ; attempt++) {
            var changes = requests.stream().map(this::apply).toList();
            try {
                return commits.commit(
                        null,
                        changes,
                        guardLocations(
                                changes.stream().filter(this::needsLocation).toList()));
            } catch (TarnException e) {
                boolean lostRace = e.code() == ErrorCode.COMMIT_CONFLICT || e.code() == ErrorCode.TABLE_NOT_OWNED;
                if (!lostRace || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private TableChange apply(UpdateTableRequest request) {
        var name = request.identifier();
        var base = tables.find(name).orElse(null);
        if (base == null && !creates(request)) {
            throw Tables.missing(name);
        }
        request.requirements().forEach(requirement -> requirement.validate(base));
        var builder = base == null ? startTable(request) : TableMetadata.buildFrom(base);
        try {
            request.updates().forEach(update -> update.applyTo(builder));
            return new TableChange(name, base == null ? null : base.metadataFileLocation(), builder.build(), null);
        } catch (RetryableValidationException e) {
            throw new CommitFailedException(e, "Validation failed, please retry: %s", e.getMessage());
        } catch (NullPointerException | IllegalStateException e) {
            // Iceberg's builder fails in these ways when an update names a schema, spec or order that is not there.
            throw TarnException.invalid("the updates leave %s incomplete: %s".formatted(name, e.getMessage()));
        }
    }

    private static boolean creates(UpdateTableRequest request) {
        return !request.requirements().isEmpty()
                && request.requirements().stream()
                        .allMatch(UpdateRequirement.AssertTableDoesNotExist.class::isInstance);
    }

    private TableMetadata.Builder startTable(UpdateTableRequest request) {
        namespaces.requireExists(request.identifier().namespace());
        return request.updates().stream()
                .flatMap(update -> update instanceof MetadataUpdate.UpgradeFormatVersion upgrade
                        ? Stream.of(upgrade.formatVersion())
                        : Stream.empty())
                .findFirst()
                .map(TableMetadata::buildFromEmpty)
                .orElseGet(TableMetadata::buildFromEmpty)
                .setLocation(locations.fresh(request.identifier()));
    }

    private boolean needsLocation(TableChange change) {
        return change.baseLocation() == null
                || !files.read(change.baseLocation())
                        .location()
                        .equals(change.metadata().location());
    }

    /** Checks now, before any file is written there, and again in the transaction, where no other check can race. */
    private Commits.Steps guardLocations(List<TableChange> moving) {
        Consumer<Sql> check = sql -> moving.forEach(change ->
                locations.requireFree(sql, change.name(), change.metadata().location()));
        check.accept(database);
        return new Commits.Steps(_ -> {}, check);
    }

    private TableMetadata readForeign(String location) {
        locations.requireInWarehouse(location);
        try {
            return files.read(location);
        } catch (TarnException e) {
            throw new TarnException(
                    ErrorCode.INVALID_REQUEST,
                    "'%s' is not a table's metadata file that Tarn can read. Check the location.".formatted(location),
                    e);
        }
    }
}
