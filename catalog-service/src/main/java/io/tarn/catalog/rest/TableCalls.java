package io.tarn.catalog.rest;

import io.tarn.catalog.store.Namespaces;
import io.tarn.catalog.store.Tables;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints.ListedTable;
import java.util.List;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.ReportMetricsRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;

/** The spec's table endpoints. */
final class TableCalls {
    private final Namespaces namespaces;
    private final Tables tables;
    private final EngineCommits commits;

    TableCalls(Namespaces namespaces, Tables tables, EngineCommits commits) {
        this.namespaces = namespaces;
        this.tables = tables;
        this.commits = commits;
    }

    ListTablesResponse list(RestCall call) {
        var namespace = call.namespace();
        namespaces.requireExists(namespace);
        var names = tables.list(namespace, call.page()).stream()
                .map(ListedTable::name)
                .toList();
        return ListTablesResponse.builder()
                .addAll(names.stream()
                        .map(name -> TableIdentifier.of(namespace, name))
                        .toList())
                .nextPageToken(call.nextPageToken(names))
                .build();
    }

    LoadTableResponse create(RestCall call) {
        return loaded(commits.create(call.namespace(), call.body(CreateTableRequest.class)));
    }

    LoadTableResponse register(RestCall call) {
        return loaded(commits.register(call.namespace(), call.body(RegisterTableRequest.class)));
    }

    LoadTableResponse load(RestCall call) {
        var metadata = tables.load(call.table());
        return loaded(
                call.query("snapshots").equalsIgnoreCase("refs")
                        ? TableMetadata.buildFrom(metadata)
                                .withMetadataLocation(metadata.metadataFileLocation())
                                .suppressHistoricalSnapshots()
                                .build()
                        : metadata);
    }

    Nothing exists(RestCall call) {
        if (tables.metadataLocation(call.table()).isEmpty()) {
            throw Tables.missing(call.table());
        }
        return Nothing.NOTHING;
    }

    LoadTableResponse commit(RestCall call) {
        var request = call.body(UpdateTableRequest.class);
        return loaded(commits.commit(
                        List.of(UpdateTableRequest.create(call.table(), request.requirements(), request.updates())))
                .getFirst());
    }

    Nothing commitTransaction(RestCall call) {
        commits.commit(call.body(CommitTransactionRequest.class).tableChanges());
        return Nothing.NOTHING;
    }

    Nothing rename(RestCall call) {
        var request = call.body(RenameTableRequest.class);
        tables.rename(request.source(), request.destination());
        return Nothing.NOTHING;
    }

    Nothing drop(RestCall call) {
        if (Boolean.parseBoolean(call.query("purgeRequested"))) {
            tables.purge(call.table());
        } else {
            tables.drop(call.table());
        }
        return Nothing.NOTHING;
    }

    /** Engines send a report after each scan and commit. Tarn checks it and keeps nothing. */
    Nothing reportMetrics(RestCall call) {
        call.body(ReportMetricsRequest.class);
        return exists(call);
    }

    private static LoadTableResponse loaded(TableMetadata metadata) {
        return LoadTableResponse.builder().withTableMetadata(metadata).build();
    }
}
