package io.tarn.common.query;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.UUID;

/** How the gateway runs a query. It pulls the result part by part, so a slow client slows the query. */
public final class SqlEndpoints {
    /** Answers with the first part. */
    public static final Endpoint<Open, Part> OPEN = Endpoint.slow("query.open");

    public static final Endpoint<UUID, Part> NEXT = Endpoint.slow("query.next");

    /** Does nothing to a query that has ended. */
    public static final Endpoint<UUID, Nothing> CANCEL = Endpoint.at("query.cancel");

    private SqlEndpoints() {}

    /** @param id chosen by the caller, so that it can cancel before the first answer */
    public record Open(UUID id, SqlRequest request) {}

    /** @param snapshots what each {@code AS OF} of the query was answered from */
    public record Part(Buffer bytes, boolean last, List<UsedSnapshot> snapshots, List<String> warnings) {}
}
