package io.tarn.common.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.definition.Secret;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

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
    public Settings(
            Path home,
            String host,
            int port,
            int catalogPort,
            Secret token,
            URI postgres,
            WarehouseSettings warehouse,
            ClickHouseSettings clickhouse) {
        this(home, host, port, catalogPort, WebSettings.PLAIN, token, postgres, warehouse, clickhouse);
    }

    /** Lets its holder read the catalog and nothing else. It changes with the admin's token, and does not reveal it. */
    public Secret catalogReadToken() {
        try {
            var mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(token.clearText().getBytes(UTF_8), mac.getAlgorithm()));
            return new Secret(HexFormat.of().formatHex(mac.doFinal("catalog-read".getBytes(UTF_8))));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Leaves out the URLs, which may hold passwords. */
    @Override
    public String toString() {
        return "Settings[home=%s, host=%s, port=%d, catalogPort=%d, warehouse=%s]"
                .formatted(home, host, port, catalogPort, warehouse.location());
    }
}
