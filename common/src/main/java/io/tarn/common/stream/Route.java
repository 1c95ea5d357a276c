package io.tarn.common.stream;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.ClickHouseConnection;
import io.tarn.common.definition.IcebergConnection;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;

/** Which service takes a stream. Every message of a stream gets its address here. */
public record Route(String service) {
    /** For Tarn's own lake, and for other Iceberg catalogs. */
    public static final Route WRITER = new Route("writer");
    /** For ClickHouse. */
    public static final Route MIRROR = new Route("mirror");

    /** @param destination the name of a connection */
    public static Route to(Definitions definitions, String destination) {
        return switch (definitions.connectionType(destination).orElse("")) {
            case IcebergConnection.TYPE -> WRITER;
            case ClickHouseConnection.TYPE -> MIRROR;
            default ->
                throw new TarnException(
                        ErrorCode.UNKNOWN_CONNECTION,
                        "the destination '%s' is not a ClickHouse or Iceberg connection. Define it first, or choose lake or clickhouse."
                                .formatted(destination));
        };
    }

    /** One of the {@link WriterEndpoints}, as this service serves it. */
    public <Q, R> Endpoint<Q, R> at(Endpoint<Q, R> endpoint) {
        var address = endpoint.address();
        var unit = endpoint.unit();
        return new Endpoint<>(
                service + address.substring(address.indexOf('.')),
                endpoint.timeout(),
                unit == null ? null : request -> unit(unit.apply(request).name()));
    }

    /** A stream keeps to one instance of the service, which has its session and its caches. */
    public Unit unit(String stream) {
        return new Unit(service, stream);
    }
}
