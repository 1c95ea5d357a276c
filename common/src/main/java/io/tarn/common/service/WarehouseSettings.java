package io.tarn.common.service;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.TarnException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where the lake's files live.
 *
 * @param location {@code file:///absolute} or {@code s3://bucket/prefix}, not percent-encoded
 * @param endpoint of an S3 store other than Amazon's
 * @param accessKey if left out, the AWS credential chain is asked
 * @param vending if left out, the catalog gives its clients no keys
 */
public record WarehouseSettings(
        String location,
        @Nullable URI endpoint,
        @Nullable String region,
        @Nullable Secret accessKey,
        @Nullable Secret secretKey,
        Encryption encryption,
        @Nullable String kmsKeyId,
        @Nullable Vending vending) {
    /**
     * How temporary keys are made.
     *
     * @param role the ARN of the role to assume
     * @param endpoint of STS, if it is neither Amazon's nor that of the S3 store
     */
    public record Vending(String role, @Nullable URI endpoint) {
        public Vending {
            if (!role.matches("arn:[\\w-]+:.+")) {
                throw TarnException.invalid(
                        "the role for vended keys is not an ARN. Write it like arn:aws:iam::123456789012:role/lake.");
            }
        }
    }

    /** Server-side encryption. */
    public enum Encryption {
        NONE,
        S3,
        KMS
    }

    public WarehouseSettings {
        location = location.replaceFirst("/+$", "");
        if (!location.matches("file:///.+|s3://[^/@]+(/.+)?")) {
            throw TarnException.invalid(
                    "the warehouse is not a location. Write it as file:///absolute/path or s3://bucket/prefix.");
        }
        if ((accessKey == null) != (secretKey == null)) {
            throw TarnException.invalid(
                    "the warehouse has only one of access key and secret key. Give both, or neither to use the AWS credential chain.");
        }
        if (endpoint != null && (endpoint.getHost() == null || endpoint.getUserInfo() != null)) {
            throw TarnException.invalid("the S3 endpoint is not a plain URL. Write it as https://host:port.");
        }
        if (endpoint != null && region == null) {
            region = "us-east-1";
        }
        if (kmsKeyId != null && encryption != Encryption.KMS) {
            throw TarnException.invalid("the warehouse has a KMS key but its encryption is not kms. Set it to kms.");
        }
    }

    /** Without vended keys. */
    public WarehouseSettings(
            String location,
            @Nullable URI endpoint,
            @Nullable String region,
            @Nullable Secret accessKey,
            @Nullable Secret secretKey,
            Encryption encryption,
            @Nullable String kmsKeyId) {
        this(location, endpoint, region, accessKey, secretKey, encryption, kmsKeyId, null);
    }

    public static WarehouseSettings local(Path folder) {
        return new WarehouseSettings(
                "file://" + folder.toAbsolutePath().normalize(), null, null, null, null, Encryption.NONE, null);
    }

    /** The encryption, as Iceberg's S3 file IO is told of it. */
    public Map<String, String> encryptionProperties() {
        if (encryption == Encryption.NONE) {
            return Map.of();
        }
        var type = encryption.name().toLowerCase(Locale.ROOT);
        return kmsKeyId == null ? Map.of("s3.sse.type", type) : Map.of("s3.sse.type", type, "s3.sse.key", kmsKeyId);
    }

    public boolean isLocal() {
        return location.startsWith("file:");
    }
}
