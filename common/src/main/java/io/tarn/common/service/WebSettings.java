package io.tarn.common.service;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a process meets HTTP clients.
 *
 * @param tls for the API and the catalog, which speak plain HTTP without it
 * @param metricsPort where any process serves its metrics and health
 * @param trustProxy whether a proxy in front says who the client is, and whether it came by TLS
 */
public record WebSettings(@Nullable Tls tls, @Nullable Integer metricsPort, boolean trustProxy) {
    public static final WebSettings PLAIN = new WebSettings(null, null, false);

    /**
     * Certificate and key are PEM files.
     *
     * @param enginePort where the catalog speaks plain HTTP, on loopback, to the embedded ClickHouse, which may
     *     neither trust the certificate nor know the name in it
     */
    public record Tls(Path certificate, Path key, int enginePort) {}

    public String scheme() {
        return tls == null ? "http" : "https";
    }
}
