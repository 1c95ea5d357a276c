package io.tarn.catalog.rest;

import io.tarn.catalog.store.Names;
import io.tarn.catalog.store.Namespaces;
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
    private final Receipts receipts;

    NamespaceCalls(Namespaces namespaces, Receipts receipts) {
        this.namespaces = namespaces;
        this.receipts = receipts;
    }

    Reply list(RestCall call) {
        var parent = call.query("parent").isEmpty() ? Namespace.empty() : Names.namespace(call.query("parent"));
        if (!parent.isEmpty()) {
            call.caller().requireSight(parent);
        }
        var rights = call.caller().rights();
        var children =
                namespaces.children(parent, rights.mayRead(parent) ? null : rights.waysDownFrom(parent), call.page());
        return Reply.of(ListNamespacesResponse.builder()
                .addAll(children)
                .nextPageToken(call.nextPageToken(children.stream()
                        .map(child -> child.level(parent.length()))
                        .toList()))
                .build());
    }

    Reply create(RestCall call) {
        var request = call.body(CreateNamespaceRequest.class);
        call.caller().requireWrite(request.namespace());
        return receipts.transaction(call, sql -> {
            Namespaces.create(sql, request.namespace(), withoutNulls(request.properties()));
            return Reply.of(CreateNamespaceResponse.builder()
                    .withNamespace(request.namespace())
                    .setProperties(request.properties())
                    .build());
        });
    }

    Reply load(RestCall call) {
        var namespace = call.visibleNamespace();
        var properties = namespaces.properties(namespace);
        return Reply.of(GetNamespaceResponse.builder()
                .withNamespace(namespace)
                .setProperties(call.caller().rights().mayRead(namespace) ? properties : Map.of())
                .build());
    }

    Reply exists(RestCall call) {
        namespaces.requireExists(call.visibleNamespace());
        return Reply.EMPTY;
    }

    Reply update(RestCall call) {
        var namespace = call.namespaceToWrite();
        var request = call.body(UpdateNamespacePropertiesRequest.class);
        var removals = request.removals().stream().filter(Objects::nonNull).toList();
        return receipts.transaction(call, sql -> {
            var before = Namespaces.update(sql, namespace, withoutNulls(request.updates()), removals);
            return Reply.of(UpdateNamespacePropertiesResponse.builder()
                    .addUpdated(request.updates().keySet())
                    .addRemoved(removals.stream().filter(before::containsKey).toList())
                    .addMissing(removals.stream()
                            .filter(key -> !before.containsKey(key))
                            .toList())
                    .build());
        });
    }

    Reply drop(RestCall call) {
        var namespace = call.namespaceToWrite();
        return receipts.transaction(call, sql -> {
            Namespaces.drop(sql, namespace);
            return Reply.EMPTY;
        });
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
