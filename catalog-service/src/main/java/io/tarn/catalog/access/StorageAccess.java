package io.tarn.catalog.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.catalog.access.TokenService.TemporaryKeys;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.warehouse.Warehouse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;

/** Tells clients how to reach the warehouse, in Iceberg's property names. Tarn's own keys are never among them. */
public final class StorageAccess {
    public static final String ACCESS_KEY = "s3.access-key-id";

    /** A session policy may have only 2,048 characters. */
    private static final int MOST_FOLDERS = 4;

    private record Grant(String holder, List<String> folders, boolean write) {}

    private final WarehouseSettings settings;
    private final @Nullable TokenService tokenService;
    /** Keys are given again only while most of their hour is left. */
    private final Cache<Grant, TemporaryKeys> given = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofMinutes(10))
            .executor(Runnable::run)
            .build();

    public StorageAccess(WarehouseSettings settings, Warehouse warehouse) {
        this.settings = settings;
        var vending = settings.vending();
        tokenService = vending == null || settings.isLocal() ? null : new TokenService(settings, vending, warehouse);
    }

    /** Without keys. */
    public Map<String, String> address() {
        var properties = new HashMap<>(settings.encryptionProperties());
        if (settings.endpoint() != null) {
            // ClickHouse misses the metadata file unless the endpoint ends in a slash.
            properties.put("s3.endpoint", settings.endpoint().toString().replaceFirst("/*$", "/"));
            properties.put("s3.path-style-access", "true");
        }
        var region = settings.region();
        if (region != null) {
            properties.put("s3.region", region);
            properties.put("client.region", region);
        }
        return properties;
    }

    /**
     * Keys for a table's folders, with the caller's right to its namespace. None if Tarn is not set up to vend them.
     *
     * @param formerLocations the oldest first
     */
    public Map<String, String> keys(Caller caller, Namespace namespace, String location, List<String> formerLocations) {
        var folders = Stream.concat(Stream.of(location), formerLocations.reversed().stream())
                .limit(MOST_FOLDERS)
                .toList();
        var grant = new Grant(caller.name(), folders, caller.rights().mayWrite(namespace));
        return Optional.ofNullable(given.getIfPresent(grant))
                .or(() -> make(grant))
                .map(keys -> Map.of(
                        ACCESS_KEY,
                        keys.accessKey(),
                        "s3.secret-access-key",
                        keys.secretKey().clearText(),
                        "s3.session-token",
                        keys.sessionToken().clearText(),
                        "s3.session-token-expires-at-ms",
                        Long.toString(keys.expiry().toEpochMilli())))
                .orElse(Map.of());
    }

    private Optional<TemporaryKeys> make(Grant grant) {
        var keys = Optional.ofNullable(tokenService)
                .map(sts -> sts.keysFor(grant.holder(), grant.folders(), grant.write()));
        keys.ifPresent(made -> given.put(grant, made));
        return keys;
    }
}
