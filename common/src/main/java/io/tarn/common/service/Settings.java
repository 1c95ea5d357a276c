package io.tarn.common.service;

import io.tarn.common.definition.Secret;
import java.net.URI;
import java.nio.file.Path;

/**
 * How one Tarn process is set up.
 *
 * @param host the address that the API and the catalog listen on
 * @param postgres as {@code postgresql://user:password@host:port/database}, with an optional {@code sslmode}
 */
public record Settings(
        Path home,
        String host,
        int port,
        int catalogPort,
        WebSettings web,
        Secret token,
        URI postgres,
        WarehouseSettings warehouse,
        ClickHouseSettings clickhouse) {
    /** Lets its holder read the catalog and nothing else. It changes with the admin's token, and does not reveal it. */
    public Secret catalogReadToken() {
        return token.derive("catalog-read");
    }

    /** Leaves out the URLs, which may hold passwords. */
    @Override
    public String toString() {
        return "Settings[home=%s, host=%s, port=%d, catalogPort=%d, warehouse=%s]"
                .formatted(home, host, port, catalogPort, warehouse.location());
    }
}
