package io.tarn.e2e.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.cli.server.EmbeddedMinio;
import io.tarn.common.warehouse.S3Storage;
import java.net.URI;
import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A new bucket in the rig's MinIO. */
public final class Bucket {
    private static final S3Client CLIENT = S3Storage.clientAt(
                    URI.create(Rig.minio().endpoint()))
            .region(Region.US_EAST_1)
            .credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(
                    EmbeddedMinio.ACCESS_KEY, Rig.minio().secretKey())))
            .build();

    private final String name;

    public Bucket() {
        this(Rig.newName("bucket"));
    }

    public Bucket(String name) {
        this.name = name;
        CLIENT.createBucket(request -> request.bucket(name));
    }

    /** The body of {@code PUT /connections/NAME}. */
    public static Map<String, Object> connectionDefinition() {
        return Map.of(
                "type",
                "s3",
                "endpoint",
                Rig.minio().endpoint(),
                "access_key",
                EmbeddedMinio.ACCESS_KEY,
                "secret_key",
                Rig.minio().secretKey());
    }

    public String name() {
        return name;
    }

    public String path() {
        return "s3://" + name + "/";
    }

    public Bucket put(String key, String text) {
        return put(key, text.getBytes(UTF_8));
    }

    public Bucket put(String key, byte[] bytes) {
        CLIENT.putObject(request -> request.bucket(name).key(key), RequestBody.fromBytes(bytes));
        return this;
    }

    public void delete(String key) {
        CLIENT.deleteObject(request -> request.bucket(name).key(key));
    }
}
