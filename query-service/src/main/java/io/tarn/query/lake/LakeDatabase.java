package io.tarn.query.lake;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.service.Settings;
import io.tarn.common.stream.TableName;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Failures;
import io.tarn.query.clickhouse.Quote;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ClickHouse database through which it reads Tarn's catalog, with the read-only token. */
public final class LakeDatabase {
    private static final int ATTEMPTS = 3;
    private static final String NAME = ClickHouseSettings.LAKE_DATABASE;

    private final ClickHouse clickHouse;
    private final Settings settings;
    private final Warehouse warehouse;

    /** Null unless it is attached. */
    private volatile @Nullable List<Secret> attachedWith;

    private @Nullable List<Secret> replacedWith;

    public LakeDatabase(ClickHouse clickHouse, Settings settings, Warehouse warehouse) {
        this.warehouse = warehouse;
        this.clickHouse = clickHouse;
        this.settings = settings;
    }

    /** The table as ClickHouse names it. */
    static String table(TableName name) {
        return NAME + "." + Quote.name(name.toString());
    }

    /** Runs work that pins tables and reads them, again if a table was renamed or a snapshot expired in between. */
    public <T> T reading(Supplier<T> work) {
        for (int attempt = 1; ; attempt++) {
            attach();
            try {
                return work.get();
            } catch (TarnException failure) {
                if (Failures.is(failure, "UNKNOWN_DATABASE") && failure.detail().contains("Database " + NAME)) {
                    attachedWith = null;
                } else if (!isOvertaken(failure)) {
                    throw failure;
                }
                if (attempt == ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    /** Replaces what an earlier start attached, and does so again whenever temporary keys are renewed. */
    void attach() {
        var keys = warehouse.keys();
        if (keys.equals(attachedWith)) {
            return;
        }
        synchronized (this) {
            if (!keys.equals(attachedWith)) {
                attachedWith = null;
                clickHouse.hide(Stream.concat(keys.stream().skip(1), Stream.of(settings.catalogReadToken()))
                        .toList());
                // If it has only gone missing, another instance is replacing it, and dropping it again would never end.
                if (!keys.equals(replacedWith)) {
                    clickHouse.execute("DROP DATABASE IF EXISTS " + NAME);
                    replacedWith = keys;
                }
                clickHouse.execute(definition(keys), Map.of("allow_database_iceberg", "1"));
                attachedWith = keys;
            }
        }
    }

    /** The embedded engine forgets it when it starts again. */
    void attachIfMissing() {
        if (clickHouse.rows("EXISTS DATABASE " + NAME).getFirst().get(0).asInt() == 0) {
            attachedWith = null;
        }
        attach();
    }

    private static boolean isOvertaken(TarnException failure) {
        return failure.detail().contains("No snapshot found")
                || failure.detail().contains("NoSuchKey")
                || Failures.is(failure, "FILE_DOESNT_EXIST")
                || (failure.code() == ErrorCode.UNKNOWN_TABLE
                        && failure.detail().contains(NAME));
    }

    private String definition(List<Secret> keys) {
        var store = settings.warehouse();
        var arguments = new StringJoiner(", ").add(Quote.text(catalogUrl()));
        keys.forEach(key -> arguments.add(Quote.text(key.clearText())));
        var options = new StringJoiner(", ")
                .add("catalog_type = 'rest', warehouse = 'tarn', vended_credentials = false")
                .add("auth_header = "
                        + Quote.text("Authorization: Bearer "
                                + settings.catalogReadToken().clearText()));
        if (store.endpoint() != null && !store.isLocal()) {
            var bucket = store.location().split("/", -1)[2];
            options.add("storage_endpoint = "
                    + Quote.text(store.endpoint().toString().replaceFirst("/+$", "") + "/" + bucket));
        }
        return "CREATE DATABASE IF NOT EXISTS %s ENGINE = DataLakeCatalog(%s) SETTINGS %s"
                .formatted(NAME, arguments, options);
    }

    String catalogUrl() {
        var given = settings.clickhouse().catalog();
        if (given != null) {
            return given.toString().replaceFirst("/+$", "") + "/v1";
        }
        var tls = settings.web().tls();
        if (tls != null && settings.clickhouse().embedded()) {
            return "http://127.0.0.1:%d/v1".formatted(tls.enginePort());
        }
        try {
            var host = InetAddress.getByName(settings.host()).isAnyLocalAddress()
                    ? addressFacingClickHouse()
                    : settings.host();
            return "%s://%s:%d/v1"
                    .formatted(
                            settings.web().scheme(),
                            host.contains(":") ? "[" + host + "]" : host,
                            settings.catalogPort());
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.CLICKHOUSE_ERROR,
                    "ClickHouse did not answer (%s). Check that it is running.".formatted(e.getMessage()),
                    e);
        }
    }

    private String addressFacingClickHouse() throws IOException {
        var url = settings.clickhouse().url().toURL();
        try (var socket = new Socket(url.getHost(), url.getPort() < 0 ? url.getDefaultPort() : url.getPort())) {
            return socket.getLocalAddress().getHostAddress();
        }
    }
}
