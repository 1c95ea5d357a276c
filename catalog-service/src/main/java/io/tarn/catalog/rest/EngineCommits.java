package io.tarn.catalog.rest;

import static java.util.Objects.requireNonNullElse;

import io.tarn.catalog.store.Entry;
import io.tarn.catalog.store.Kind;
import io.tarn.catalog.store.Store;
import io.tarn.catalog.store.TableChange;
import io.tarn.catalog.store.TableFile;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Sql;
import io.tarn.common.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Turns the requests of other engines into commits of tables. */
final class EngineCommits {
    private final Store store;

    EngineCommits(Store store) {
        this.store = store;
    }

    TableFile create(RestCall call, TableIdentifier name, CreateTableRequest request) {
        store.namespaces().requireExists(name.namespace());
        store.entries().requireFree(name, Kind.TABLE);
        var fresh = store.locations().fresh(name);
        var metadata = Updates.build(
                name,
                () -> TableMetadata.newTableMetadata(
                        request.schema(),
                        requireNonNullElse(request.spec(), PartitionSpec.unpartitioned()),
                        requireNonNullElse(request.writeOrder(), SortOrder.unsorted()),
                        requireNonNullElse(request.location(), fresh),
                        NamespaceCalls.withoutNulls(request.properties())));
        var checks = store.locations()
                .claimIfOther(name, fresh, metadata.location(), call.caller().rights());
        return request.stageCreate()
                ? new TableFile(metadata)
                : store.commits()
                        .commit(
                                null,
                                List.of(new TableChange(name, null, metadata, null)),
                                Receipts.after(checks, call))
                        .getFirst();
    }

    List<TableFile> commit(RestCall call, List<UpdateTableRequest> requests) {
        requests.forEach(
                request -> call.caller().requireWrite(request.identifier().namespace()));
        if (requests.stream().map(UpdateTableRequest::identifier).distinct().count() < requests.size()) {
            throw TarnException.invalid(
                    "the transaction names a table twice. Put all of a table's updates in one entry.");
        }
        return Updates.retrying(() -> {
            var checks = new ArrayList<Consumer<Sql>>();
            var changes = requests.stream()
                    .map(request -> apply(call, request, checks))
                    .toList();
            return changes.size() == 1 && changes.getFirst().baseLocation() != null && checks.isEmpty()
                    ? List.of(store.commits().commitAlone(changes.getFirst(), call.receipt()))
                    : store.commits().commit(null, changes, Receipts.after(checks, call));
        });
    }

    /** @param checks receives what the transaction must check */
    private TableChange apply(RestCall call, UpdateTableRequest request, List<Consumer<Sql>> checks) {
        var name = request.identifier();
        var entry = store.entries().find(name).orElse(null);
        if ((entry == null || entry.kind() == Kind.VIEW) && !creates(request)) {
            throw Kind.TABLE.missing(name);
        }
        if (entry != null && entry.kind() == Kind.VIEW) {
            throw Kind.VIEW.has(name, Kind.TABLE);
        }
        var base = entry == null
                ? null
                : store.files()
                        .table(entry.metadataLocation(), entry.location())
                        .metadata();
        request.requirements().forEach(requirement -> requirement.validate(base));
        var location = base == null ? store.locations().fresh(name) : base.location();
        var builder = base == null ? startTable(request).setLocation(location) : TableMetadata.buildFrom(base);
        var metadata = Updates.build(name, () -> {
            request.updates().forEach(update -> update.applyTo(builder));
            return builder.build();
        });
        if (entry != null && entry.stream() != null) {
            requireOwnFolder(name, entry, metadata);
        }
        checks.addAll(store.locations()
                .claimIfOther(name, location, metadata.location(), call.caller().rights()));
        return new TableChange(name, base == null ? null : base.metadataFileLocation(), metadata, null);
    }

    /** The writer takes no file from outside the folder of a job's table, so such a commit would stop the job. */
    private static void requireOwnFolder(TableIdentifier name, Entry entry, TableMetadata metadata) {
        if (!metadata.location().equals(entry.location())) {
            throw TarnException.invalid(
                    "%s is written by '%s', and stays in its folder. Rename it first, which takes it from that writer."
                            .formatted(name, entry.stream()));
        }
        for (var change : metadata.changes()) {
            if (change instanceof MetadataUpdate.AddSnapshot added) {
                var list = requireNonNullElse(added.snapshot().manifestListLocation(), "");
                if (Warehouse.pathWithin(entry.location(), list).isEmpty()) {
                    throw TarnException.invalid(
                            "the manifest list '%s' is outside the folder of %s, which Tarn writes. Put it in %s/metadata/."
                                    .formatted(list, name, entry.location()));
                }
            }
        }
    }

    private static boolean creates(UpdateTableRequest request) {
        return !request.requirements().isEmpty()
                && request.requirements().stream()
                        .allMatch(UpdateRequirement.AssertTableDoesNotExist.class::isInstance);
    }

    private TableMetadata.Builder startTable(UpdateTableRequest request) {
        store.namespaces().requireExists(request.identifier().namespace());
        return request.updates().stream()
                .flatMap(update -> update instanceof MetadataUpdate.UpgradeFormatVersion upgrade
                        ? Stream.of(upgrade.formatVersion())
                        : Stream.empty())
                .findFirst()
                .map(TableMetadata::buildFromEmpty)
                .orElseGet(TableMetadata::buildFromEmpty);
    }
}
