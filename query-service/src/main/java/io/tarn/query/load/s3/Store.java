package io.tarn.query.load.s3;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.S3Connection;
import io.tarn.common.definition.S3Path;
import io.tarn.common.load.LoadEndpoints.Entry;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.S3Storage;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import java.io.InputStream;
import java.net.URI;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.Bucket;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.model.StsException;

/** The S3 store of a connection. ClickHouse never learns its secret key. */
public final class Store implements AutoCloseable {
    private static final String ONLY_READ = """
            {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Resource": "arn:*:s3:::*", "Action":
            ["s3:GetObject", "s3:ListBucket", "s3:ListAllMyBuckets", "s3:GetBucketLocation"]}%s]}""";
    private static final String AND_DECRYPT =
            ", {\"Effect\": \"Allow\", \"Resource\": \"*\", \"Action\": \"kms:Decrypt\"}";

    /** Keys that are wrong, as opposed to keys that may do only some things. */
    private static final Pattern WRONG_KEYS =
            Pattern.compile("InvalidAccessKeyId|SignatureDoesNotMatch|InvalidToken|ExpiredToken");

    private final S3Connection connection;
    private final AwsCredentialsProvider credentials;
    private final S3Client client;

    public Store(S3Connection connection) {
        this.connection = connection;
        var own = ownKeys(connection);
        credentials = connection.roleArn() == null ? own : assumingRole(own);
        client = S3Storage.clientAt(connection.endpoint())
                .region(Region.of(connection.region()))
                .crossRegionAccessEnabled(connection.endpoint() == null)
                .credentialsProvider(credentials)
                .build();
    }

    /** Keys that may read only some buckets pass. */
    public void logIn() {
        asking("the keys", credentials::resolveCredentials);
        try {
            buckets();
        } catch (TarnException refused) {
            if (refused.code() != ErrorCode.SOURCE_ACCESS_DENIED
                    || WRONG_KEYS.matcher(refused.detail()).find()) {
                throw refused;
            }
        }
    }

    public List<String> buckets() {
        return asking(
                "the list of buckets",
                () -> client.listBuckets().buckets().stream().map(Bucket::name).toList());
    }

    /** The folders and objects right under the path. */
    public List<Entry> entries(S3Path path, int limit) {
        var pages = client.listObjectsV2Paginator(request -> request.bucket(path.bucket())
                .prefix(path.prefix())
                .delimiter("/")
                .maxKeys(Math.min(limit, 1_000)));
        // In the order of their keys, so that a longer listing starts as a shorter one does.
        return asking(
                path.url(path.prefix()),
                () -> pages.stream()
                        .flatMap(page -> Stream.concat(
                                        page.commonPrefixes().stream()
                                                .map(folder -> new Entry(path.url(folder.prefix()), null, null)),
                                        page.contents().stream()
                                                .map(object -> new Entry(
                                                        path.url(object.key()), object.size(), object.lastModified())))
                                .sorted(Comparator.comparing(Entry::path)))
                        .limit(limit)
                        .toList());
    }

    /** @param wantsMore takes each page of the objects under the path */
    void list(S3Path path, Predicate<List<S3Object>> wantsMore) {
        var pages = client.listObjectsV2Paginator(
                request -> request.bucket(path.bucket()).prefix(path.prefix()).encodingType(EncodingType.URL));
        asking(path.url(path.prefix()), () -> pages.stream().allMatch(page -> wantsMore.test(page.contents())));
    }

    /** Fails if the object has changed since it was listed. */
    InputStream open(S3Path path, S3Object object, long from, long to) {
        return asking(
                path.url(object.key()),
                () -> client.getObject(request -> request.bucket(path.bucket())
                        .key(object.key())
                        .ifMatch(object.eTag())
                        .range(to - from == object.size() ? null : "bytes=" + from + "-" + (to - 1))));
    }

    /** The signature goes in headers, which ClickHouse hides in its logs. It would show a signed URL. */
    Rows.Link link(S3Path path, S3Object object, @Nullable Layout layout) {
        var url = URI.create(client.utilities()
                .getUrl(request -> request.bucket(path.bucket()).key(object.key()))
                .toString());
        var signed = AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(asking("the keys", credentials::resolveCredentials))
                        .request(SdkHttpRequest.builder()
                                .method(SdkHttpMethod.GET)
                                .uri(url)
                                .putHeader("If-Match", object.eTag())
                                .build())
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "s3")
                        .putProperty(AwsV4HttpSigner.REGION_NAME, connection.region())
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false));
        var headers = new TreeMap<String, String>();
        signed.request().forEachHeader((name, values) -> headers.put(name, values.getFirst()));
        headers.remove("Host");
        return new Rows.Link(url, headers, layout);
    }

    @Override
    public void close() {
        client.close();
    }

    private static AwsCredentialsProvider ownKeys(S3Connection connection) {
        if (connection.accessKey() == null && connection.secretKey() == null) {
            return DefaultCredentialsProvider.builder().build();
        }
        if (connection.accessKey() == null
                || connection.secretKey() == null
                || connection.accessKey().clearText().isBlank()
                || connection.secretKey().clearText().isBlank()) {
            throw TarnException.invalid("'access_key' and 'secret_key' go together. Give both, or neither.");
        }
        return StaticCredentialsProvider.create(AwsBasicCredentials.create(
                connection.accessKey().clearText(), connection.secretKey().clearText()));
    }

    private AwsCredentialsProvider assumingRole(AwsCredentialsProvider own) {
        var sts = StsClient.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .region(Region.of(connection.region()))
                .credentialsProvider(own);
        var endpoint = connection.stsEndpoint() == null ? connection.endpoint() : connection.stsEndpoint();
        if (endpoint != null) {
            sts.endpointOverride(endpoint);
        }
        var policy = endpoint == null
                ? ONLY_READ.formatted(AND_DECRYPT)
                : ONLY_READ.formatted("").replace("arn:*", "arn:aws");
        return StsAssumeRoleCredentialsProvider.builder()
                .stsClient(sts.build())
                .refreshRequest(request -> request.roleArn(connection.roleArn())
                        .roleSessionName("tarn")
                        .externalId(
                                connection.externalId() == null
                                        ? null
                                        : connection.externalId().clearText())
                        .policy(connection.readOnly() ? policy : null))
                .build();
    }

    /** A store's own words may quote the access key, so only its error code is passed on. */
    private <T> T asking(String thing, Supplier<T> request) {
        try {
            return request.get();
        } catch (AwsServiceException e) {
            var code = e.awsErrorDetails() == null ? null : e.awsErrorDetails().errorCode();
            var answer = "%s answered %s when asked for %s. "
                    .formatted(
                            e instanceof StsException ? "STS" : "S3", requireNonNullElse(code, e.statusCode()), thing);
            throw switch (e.statusCode()) {
                case 400, 401, 403 ->
                    new TarnException(
                            ErrorCode.SOURCE_ACCESS_DENIED,
                            answer
                                    + "Check the connection's keys, region, role and external id, and what they may read.");
                case 404, 412 ->
                    new TarnException(
                            "NoSuchBucket".equals(code) ? ErrorCode.UNKNOWN_DATABASE : ErrorCode.STORAGE_ERROR,
                            answer + "It does not exist, or has just changed.");
                default -> new TarnException(ErrorCode.STORAGE_ERROR, answer + "Check the store.");
            };
        } catch (SdkException e) {
            throw new TarnException(
                    ErrorCode.SOURCE_UNREACHABLE,
                    "S3 could not be asked for %s (%s). Check the connection's endpoint and keys."
                            .formatted(thing, e.getMessage()));
        }
    }
}
