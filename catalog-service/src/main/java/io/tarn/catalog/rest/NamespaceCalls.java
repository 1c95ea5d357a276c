package io.tarn.catalog.rest;

import io.tarn.catalog.store.Names;
import io.tarn.catalog.store.Namespaces;
import io.tarn.common.bus.Nothing;
import io.tarn.common.problem.TarnException;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;
import org.apache.iceberg.rest.responses.CreateNamespaceResponse;
import org.apache.iceberg.rest.responses.GetNamespaceResponse;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.UpdateNamespacePropertiesResponse;

/** The spec's namespace endpoints. */
final class NamespaceCalls {
    private final Namespaces namespaces;

    NamespaceCalls(Namespaces namespaces) {
        this.namespaces = namespaces;
    }

    ListNamespacesResponse list(RestCall call) {
        var parent = call.query("parent").isEmpty() ? Namespace.empty() : Names.namespace(call.query("parent"));
        var children = namespaces.children(parent, call.page());
        return ListNamespacesResponse.builder()
                .addAll(children)
                .nextPageToken(call.nextPageToken(children.stream()
                        .map(child -> child.level(parent.length()))
                        .toList()))
                .build();
    }

    CreateNamespaceResponse create(RestCall call) {
        var request = call.body(CreateNamespaceRequest.class);
        namespaces.create(request.namespace(), withoutNulls(request.properties()));
        return CreateNamespaceResponse.builder()
                .withNamespace(request.namespace())
                .setProperties(request.properties())
                .build();
    }

    GetNamespaceResponse load(RestCall call) {
        return GetNamespaceResponse.builder()
                .withNamespace(call.namespace())
                .setProperties(namespaces.properties(call.namespace()))
                .build();
    }

    Nothing exists(RestCall call) {
        namespaces.requireExists(call.namespace());
        return Nothing.NOTHING;
    }

    UpdateNamespacePropertiesResponse update(RestCall call) {
        var request = call.body(UpdateNamespacePropertiesRequest.class);
        var removals = request.removals().stream().filter(Objects::nonNull).toList();
        var before = namespaces.update(call.namespace(), withoutNulls(request.updates()), removals);
        return UpdateNamespacePropertiesResponse.builder()
                .addUpdated(request.updates().keySet())
                .addRemoved(removals.stream().filter(before::containsKey).toList())
                .addMissing(removals.stream()
                        .filter(key -> !before.containsKey(key))
                        .toList())
                .build();
    }

    Nothing drop(RestCall call) {
        namespaces.drop(call.namespace());
        return Nothing.NOTHING;
    }

    static Map<String, String> withoutNulls(Map<String, String> properties) {
        properties.forEach((key, value) -> {
            if (value == null) {
                throw TarnException.invalid("the property '%s' is null. Give it a text value.".formatted(key));
            }
        });
        return properties;
    }
}
