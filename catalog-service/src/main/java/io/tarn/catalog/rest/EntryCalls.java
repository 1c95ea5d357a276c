package io.tarn.catalog.rest;

import io.tarn.catalog.store.Entries;
import io.tarn.catalog.store.Entry;
import io.tarn.catalog.store.Kind;
import io.tarn.catalog.store.Store;
import io.tarn.common.catalog.CatalogEndpoints.ListedTable;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.responses.ListTablesResponse;

/** The endpoints that are the same for tables and views. */
final class EntryCalls {
    private final Kind kind;
    private final Store store;
    private final Receipts receipts;

    EntryCalls(Kind kind, Store store, Receipts receipts) {
        this.kind = kind;
        this.store = store;
        this.receipts = receipts;
    }

    Reply list(RestCall call) {
        var namespace = call.visibleNamespace();
        store.namespaces().requireExists(namespace);
        List<String> names = call.caller().rights().mayRead(namespace)
                ? store.entries().list(kind, namespace, call.page()).stream()
                        .map(ListedTable::name)
                        .toList()
                : List.of();
        return Reply.of(ListTablesResponse.builder()
                .addAll(names.stream()
                        .map(name -> TableIdentifier.of(namespace, name))
                        .toList())
                .nextPageToken(call.nextPageToken(names))
                .build());
    }

    Reply exists(RestCall call) {
        store.entries().get(kind, call.nameToRead());
        return Reply.EMPTY;
    }

    Reply rename(RestCall call) {
        var request = call.body(RenameTableRequest.class);
        call.caller().requireWrite(request.source().namespace());
        call.caller().requireWrite(request.destination().namespace());
        return receipts.transaction(call, sql -> {
            Entries.rename(sql, kind, request.source(), request.destination());
            return Reply.EMPTY;
        });
    }

    Reply drop(RestCall call) {
        var name = call.nameToWrite();
        var dropped = new ArrayList<Entry>();
        var reply = receipts.transaction(call, sql -> {
            dropped.add(Entries.drop(sql, kind, name));
            store.locations().noteDropped(sql, name, dropped.getFirst());
            return Reply.EMPTY;
        });
        if (kind == Kind.TABLE && Boolean.parseBoolean(call.query("purgeRequested"))) {
            store.files().purge(dropped.getFirst());
        }
        return reply;
    }
}
