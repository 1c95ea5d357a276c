package io.tarn.gateway;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.bus.Bus;
import io.tarn.common.json.Json;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.SqlEndpoints;
import io.tarn.common.query.SqlRequest;
import io.tarn.common.query.UsedSnapshot;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A reply that is a query's result. It is sent as fast as the client takes it, and cancelled if the client leaves. */
record QueryResult(Bus bus, SqlRequest request) {
    private static final String SNAPSHOTS_HEADER = "Tarn-Snapshots";
    private static final String WARNINGS_HEADER = "Tarn-Warnings";

    /** Clients and proxies refuse long headers. */
    private static final int WARNINGS_IN_HEADER = 10;

    /** The result as JSON, which ClickHouse itself writes. */
    record Rows(
            List<Column> columns,
            List<List<JsonNode>> rows,
            @Nullable List<UsedSnapshot> snapshots,
            @Nullable List<String> warnings) {}

    record Column(String name, String type) {}

    void sendTo(HttpServerResponse response) {
        var id = UUID.randomUUID();
        var open = new SqlEndpoints.Open(id, request);
        var peer = bus.stickingTo(SqlEndpoints.OPEN, open);
        var first = peer.request(SqlEndpoints.OPEN, open);
        response.closeHandler(_ -> cancel(peer, id));
        if (response.closed()) {
            cancel(peer, id);
        }
        var part = first.await();
        response.putHeader(HttpHeaders.CONTENT_TYPE, request.format().contentType())
                .setChunked(!part.last());
        if (!part.snapshots().isEmpty()) {
            response.putHeader(SNAPSHOTS_HEADER, header(part.snapshots()));
        }
        if (!part.warnings().isEmpty()) {
            response.putHeader(
                    WARNINGS_HEADER,
                    header(part.warnings().stream().limit(WARNINGS_IN_HEADER).toList()));
        }
        try {
            while (!part.last()) {
                response.write(part.bytes()).await();
                part = peer.call(SqlEndpoints.NEXT, id);
            }
            response.end(part.bytes());
        } catch (Exception failure) {
            cancel(peer, id);
            // The status is sent already. The problem goes last, and the broken connection marks the result as cut
            // short.
            response.write("\n" + Json.write(Problems.document(TarnException.from(failure))) + "\n")
                    .onComplete(_ -> response.reset());
        }
    }

    /** JSON in ASCII, whatever a table is called. */
    private static String header(List<?> entries) {
        try {
            return Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(entries);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void cancel(Bus peer, UUID id) {
        peer.request(SqlEndpoints.CANCEL, id);
    }
}
