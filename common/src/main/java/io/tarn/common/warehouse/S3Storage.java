package io.tarn.common.warehouse;

import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.WarehouseSettings;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.BucketAlreadyOwnedByYouException;
import software.amazon.awssdk.services.s3.model.NoSuchBucketException;

/** Opens a warehouse on S3. A local warehouse loads none of the AWS SDK. */
public final class S3Storage {
    private S3Storage() {}

    static DelegateFileIO open(WarehouseSettings settings) {
        var bucket = settings.location().split("/", -1)[2];
        try {
            var client = client(settings);
            createIfMissing(client, bucket);
            return io(client, settings.encryptionProperties());
        } catch (SdkException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "the bucket '%s' cannot be opened. Check the S3 endpoint, region and keys. %s"
                            .formatted(bucket, e.getMessage()),
                    e);
        }
    }

    static List<Secret> keys(DelegateFileIO io) {
        try {
            var keys = ((S3FileIO) io)
                    .client()
                    .serviceClientConfiguration()
                    .credentialsProvider()
                    .resolveIdentity()
                    .join();
            return Stream.concat(
                            Stream.of(keys.accessKeyId(), keys.secretAccessKey()),
                            keys instanceof AwsSessionCredentialsIdentity session
                                    ? Stream.of(session.sessionToken())
                                    : Stream.empty())
                    .map(Secret::new)
                    .toList();
        } catch (SdkException | CompletionException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR, "AWS's credential chain has no keys. Renew them. " + e.getMessage(), e);
        }
    }

    static S3FileIO io(S3Client client, Map<String, String> properties) {
        var io =
                new S3FileIO(() -> client, () -> {
                    throw new UnsupportedOperationException("Tarn uses only the blocking S3 client");
                }) {
                    @Override
                    public OutputFile newOutputFile(String location) {
                        // Only Iceberg's own stream applies its properties, such as encryption.
                        var file = super.newOutputFile(location);
                        return properties.isEmpty() ? new S3Upload(file, client) : file;
                    }
                };
        io.initialize(properties);
        return io;
    }

    public static S3ClientBuilder clientAt(@Nullable URI endpoint) {
        var builder = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .serviceConfiguration(s3 -> s3.expectContinueEnabled(false));
        if (endpoint != null) {
            // Many stores other than Amazon's know only the older checksums.
            builder.endpointOverride(endpoint)
                    .forcePathStyle(true)
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                    .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                    .addPlugin(LegacyMd5Plugin.create());
        }
        return builder;
    }

    private static S3Client client(WarehouseSettings settings) {
        var builder = clientAt(settings.endpoint());
        if (settings.region() != null) {
            builder.region(Region.of(settings.region()));
        }
        if (settings.accessKey() != null && settings.secretKey() != null) {
            builder.credentialsProvider(StaticCredentialsProvider.create(AwsBasicCredentials.create(
                    settings.accessKey().clearText(), settings.secretKey().clearText())));
        }
        return builder.build();
    }

    private static void createIfMissing(S3Client client, String bucket) {
        try {
            client.headBucket(request -> request.bucket(bucket));
        } catch (NoSuchBucketException _) {
            try {
                client.createBucket(request -> request.bucket(bucket));
            } catch (BucketAlreadyOwnedByYouException _) {
                // Another Tarn process was quicker.
            }
        }
    }
}
