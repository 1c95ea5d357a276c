package io.tarn.catalog.rest;

import io.tarn.catalog.access.StorageAccess;
import io.tarn.catalog.store.Entry;
import io.tarn.catalog.store.Kind;
import io.tarn.catalog.store.Store;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.ReportMetricsRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** The spec's table endpoints. */
final class TableCalls {
    private final Store store;
    private final EngineCommits commits;
    private final TableReplies replies;

    TableCalls(Store store, StorageAccess storage) {
        this.store = store;
        commits = new EngineCommits(store);
        replies = new TableReplies(storage, store.files());
    }

    Reply create(RestCall call) {
        var namespace = call.namespaceToWrite();
        var request = call.body(CreateTableRequest.class);
        var name = TableIdentifier.of(namespace, request.name());
        return replies.created(call, name, commits.create(call, name, request));
    }

    Reply register(RestCall call) {
        var namespace = call.namespaceToWrite();
        var request = call.body(RegisterTableRequest.class);
        var name = TableIdentifier.of(namespace, request.name());
        var replaced = store.entries().find(name).filter(entry -> entry.kind() == Kind.TABLE && request.overwrite());
        replaced.map(Entry::stream).ifPresent(stream -> {
            throw new TarnException(
                    ErrorCode.TABLE_NOT_OWNED,
                    "%s is written by '%s'. Drop or rename it first.".formatted(name, stream));
        });
        new Registrations(store)
                .register(
                        call,
                        Kind.TABLE,
                        name,
                        replaced.map(Entry::metadataLocation).orElse(null),
                        request.metadataLocation(),
                        file -> store.files().table(file).metadata().location());
        return replies.created(call, name, store.files().table(request.metadataLocation()));
    }

    Reply load(RestCall call) {
        var name = call.nameToRead();
        return replies.loaded(call, name, store.entries().get(Kind.TABLE, name));
    }

    Reply credentials(RestCall call) {
        var name = call.nameToRead();
        return replies.credentials(call, name, store.entries().get(Kind.TABLE, name));
    }

    Reply commit(RestCall call) {
        var name = call.nameToWrite();
        var request = call.body(UpdateTableRequest.class);
        var named = UpdateTableRequest.create(name, request.requirements(), request.updates());
        return replies.committed(
                name,
                Updates.inTurn(name, () -> commits.commit(call, List.of(named))).getFirst());
    }

    Reply commitTransaction(RestCall call) {
        commits.commit(call, call.body(CommitTransactionRequest.class).tableChanges());
        return Reply.EMPTY;
    }

    /** Engines send a report after each scan and commit. Tarn checks it and keeps nothing. */
    Reply reportMetrics(RestCall call) {
        store.entries().get(Kind.TABLE, call.nameToRead());
        call.body(ReportMetricsRequest.class);
        return Reply.EMPTY;
    }
}
