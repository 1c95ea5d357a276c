package io.tarn.catalog.access;

import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.warehouse.Warehouse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.aws.s3.S3FileIO;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.sts.StsClient;

/** Has STS trade Tarn's keys for temporary ones, with a session policy that narrows them. */
final class TokenService {
    record TemporaryKeys(String accessKey, Secret secretKey, Secret sessionToken, Instant expiry) {}

    private static final Duration LIFETIME = Duration.ofHours(1);
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final int LONGEST_SESSION_NAME = 64;
    /** Wildcards and variables in a policy. */
    private static final Pattern SPECIAL = Pattern.compile("[*?$]");

    private static final List<String> READ = List.of("s3:GetObject");
    private static final List<String> WRITE =
            List.of("s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload");

    private final WarehouseSettings settings;
    private final WarehouseSettings.Vending vending;
    private final StsClient client;

    TokenService(WarehouseSettings settings, WarehouseSettings.Vending vending, Warehouse warehouse) {
        this.settings = settings;
        this.vending = vending;
        // The region and Tarn's keys may have come from AWS's chains.
        var s3 = ((S3FileIO) warehouse.io()).client().serviceClientConfiguration();
        client = StsClient.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .region(s3.region())
                .credentialsProvider(s3.credentialsProvider())
                .endpointOverride(vending.endpoint() == null ? settings.endpoint() : vending.endpoint())
                .overrideConfiguration(limits -> limits.apiCallTimeout(PATIENCE))
                .build();
    }

    TemporaryKeys keysFor(String holder, List<String> folders, boolean write) {
        var session = ("tarn-" + holder).replaceAll("[^\\w-]", "");
        try {
            var keys = client.assumeRole(request -> request.roleArn(vending.role())
                            .roleSessionName(session.substring(0, Math.min(session.length(), LONGEST_SESSION_NAME)))
                            .durationSeconds(Math.toIntExact(LIFETIME.toSeconds()))
                            .policy(policy(folders, write)))
                    .credentials();
            return new TemporaryKeys(
                    keys.accessKeyId(),
                    new Secret(keys.secretAccessKey()),
                    new Secret(keys.sessionToken()),
                    keys.expiration());
        } catch (SdkException e) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "STS gave no keys for the role %s. Check that Tarn's keys may assume it. %s"
                            .formatted(vending.role(), e.getMessage()),
                    e);
        }
    }

    private String policy(List<String> folders, boolean write) {
        var partition = vending.role().split(":", -1)[1];
        var bucket = "arn:%s:s3:::%s"
                .formatted(
                        partition.equals("minio") ? "aws" : partition,
                        settings.location().split("/", -1)[2]);
        var patterns = folders.stream().map(TokenService::keyPattern).toList();
        var statements = new ArrayList<Map<String, ?>>();
        statements.add(allow(
                write ? WRITE : READ,
                patterns.stream().map(pattern -> bucket + "/" + pattern).toList()));
        statements.add(allow(List.of("s3:GetBucketLocation"), List.of(bucket)));
        var listing = allow(List.of("s3:ListBucket"), List.of(bucket));
        listing.put("Condition", Map.of("StringLike", Map.of("s3:prefix", patterns)));
        statements.add(listing);
        // Amazon checks the caller's right to the KMS key too. The role's own policy says which key that is.
        if (settings.endpoint() == null) {
            statements.add(allow(
                    write ? List.of("kms:Decrypt", "kms:GenerateDataKey") : List.of("kms:Decrypt"), List.of("*")));
        }
        return Json.write(Map.of("Version", "2012-10-17", "Statement", statements));
    }

    private static String keyPattern(String folder) {
        if (SPECIAL.matcher(folder).find()) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "keys cannot be limited to %s, which has a *, ? or $ in it. Use keys of your own."
                            .formatted(folder));
        }
        return folder.split("/", 4)[3] + "/*";
    }

    private static Map<String, Object> allow(List<String> actions, List<String> resources) {
        return new HashMap<>(Map.of("Effect", "Allow", "Action", actions, "Resource", resources));
    }
}
