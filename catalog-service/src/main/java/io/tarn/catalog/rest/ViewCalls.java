package io.tarn.catalog.rest;

import static java.util.Objects.requireNonNullElse;

import io.tarn.catalog.store.Kind;
import io.tarn.catalog.store.Store;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ImmutableLoadViewResponse;
import org.apache.iceberg.view.ViewMetadata;
import org.jspecify.annotations.Nullable;

/** The spec's view endpoints. */
final class ViewCalls {
    private final Store store;

    ViewCalls(Store store) {
        this.store = store;
    }

    Reply create(RestCall call) {
        var namespace = call.namespaceToWrite();
        var request = call.body(CreateViewRequest.class);
        var name = TableIdentifier.of(namespace, request.name());
        store.namespaces().requireExists(namespace);
        store.entries().requireFree(name, Kind.VIEW);
        var fresh = store.locations().fresh(name);
        var view = Updates.build(
                name,
                () -> ViewMetadata.builder()
                        .setLocation(requireNonNullElse(request.location(), fresh))
                        .setProperties(NamespaceCalls.withoutNulls(request.properties()))
                        .setCurrentVersion(request.viewVersion(), request.schema())
                        .build());
        return commit(call, name, null, fresh, view);
    }

    Reply register(RestCall call) {
        var namespace = call.namespaceToWrite();
        var request = call.body(RegisterViewRequest.class);
        var name = TableIdentifier.of(namespace, request.name());
        new Registrations(store)
                .register(
                        call,
                        Kind.VIEW,
                        name,
                        null,
                        request.metadataLocation(),
                        file -> store.files().view(file).location());
        return reply(request.metadataLocation(), store.files().view(request.metadataLocation()));
    }

    Reply load(RestCall call) {
        var file = store.entries().get(Kind.VIEW, call.nameToRead()).metadataLocation();
        return reply(file, store.files().view(file));
    }

    Reply replace(RestCall call) {
        var name = call.nameToWrite();
        var request = call.body(UpdateTableRequest.class);
        return Updates.retrying(() -> {
            var entry = store.entries().get(Kind.VIEW, name);
            var base = store.files().view(entry.metadataLocation());
            request.requirements().forEach(requirement -> requirement.validate(base));
            var view = Updates.build(name, () -> {
                var builder = ViewMetadata.buildFrom(base);
                request.updates().forEach(update -> update.applyTo(builder));
                return builder.build();
            });
            return commit(call, name, entry.metadataLocation(), entry.location(), view);
        });
    }

    /** @param own the location that needs no check */
    private Reply commit(
            RestCall call, TableIdentifier name, @Nullable String baseFile, String own, ViewMetadata view) {
        var checks = store.locations()
                .claimIfOther(name, own, view.location(), call.caller().rights());
        return reply(store.commits().commitView(name, baseFile, view, Receipts.after(checks, call)), view);
    }

    private static Reply reply(String file, ViewMetadata view) {
        return Reply.of(ImmutableLoadViewResponse.builder()
                .metadataLocation(file)
                .metadata(view)
                .build());
    }
}
