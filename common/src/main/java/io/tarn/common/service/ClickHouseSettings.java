package io.tarn.common.service;

import io.tarn.common.definition.Secret;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * @param embedded whether Tarn runs this ClickHouse itself
 * @param catalog where it finds Tarn's catalog, unless that is this process's own port
 */
public record ClickHouseSettings(
        URI url,
        String user,
        Secret password,
        boolean embedded,
        @Nullable URI catalog) {
    /** The database in ClickHouse that stands for Tarn's catalog. */
    public static final String LAKE_DATABASE = "_tarn_lake";

    public ClickHouseSettings(URI url, String user, Secret password, boolean embedded) {
        this(url, user, password, embedded, null);
    }

    /** Leaves out the parts of the URL that may hold a password. */
    @Override
    public String toString() {
        return "ClickHouseSettings[host=%s, port=%d, user=%s, embedded=%s]"
                .formatted(url.getHost(), url.getPort(), user, embedded);
    }
}
