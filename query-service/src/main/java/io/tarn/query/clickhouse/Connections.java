package io.tarn.query.clickhouse;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.access.Authorities;
import io.tarn.common.definition.ClickHouseConnection;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.state.Definitions;

/** Gives a client for any ClickHouse connection. */
public final class Connections {
    private final Definitions definitions;
    private final ClickHouse own;

    public Connections(ServiceContext services, ClickHouse own) {
        definitions = services.definitions();
        this.own = own;
    }

    /** By the definition as it is now. A client holds nothing that needs closing. */
    public ClickHouse named(String name) {
        return name.equals(ConnectionSpec.CLICKHOUSE)
                ? own
                : client(definitions.connection(name, ClickHouseConnection.class));
    }

    ClickHouse sealed(String connection) {
        return client(definitions.unseal(connection, ClickHouseConnection.class));
    }

    private static ClickHouse client(ClickHouseConnection spec) {
        var password = requireNonNullElse(spec.password(), new Secret(""));
        return new ClickHouse(
                new ClickHouseSettings(spec.http(), spec.user(), password, false),
                spec.database(),
                spec.tlsCa() == null
                        ? null
                        : Authorities.of(spec.tlsCa(), "the field 'tls_ca'").sockets());
    }
}
