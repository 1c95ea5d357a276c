package io.tarn.writer.session;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Endpoint;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.catalog.CatalogEndpoints.Committed;
import io.tarn.common.catalog.CatalogEndpoints.PinnedTable;
import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.catalog.CatalogEndpoints.TableCommit;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.WriterEndpoints;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** The catalog that a stream commits to: the lake's, or an outside one. */
record StreamCatalog(Bus bus, WriterEndpoints.Open stream) {
    StreamRecord load() {
        return call(CatalogEndpoints.LOAD_STREAM, OutsideEndpoints.LOAD_STREAM, stream.stream());
    }

    Committed commit(StreamCommit commit) {
        return call(CatalogEndpoints.COMMIT, OutsideEndpoints.COMMIT, commit);
    }

    TableMetadata maintain(TableCommit change) {
        return call(CatalogEndpoints.MAINTAIN, OutsideEndpoints.MAINTAIN, change);
    }

    @Nullable
    PinnedTable pin(TableName table) {
        var name = table.in(stream.destination());
        return bus.call(isLake() ? CatalogEndpoints.PIN : OutsideEndpoints.PIN, Set.of(name))
                .get(name);
    }

    private <Q, R> R call(Endpoint<Q, R> lake, Endpoint<OutsideEndpoints.In<Q>, R> outside, Q request) {
        return isLake()
                ? bus.call(lake, request)
                : bus.call(outside, new OutsideEndpoints.In<>(stream.destination(), request));
    }

    private boolean isLake() {
        return stream.destination().equals(ConnectionSpec.LAKE);
    }
}
