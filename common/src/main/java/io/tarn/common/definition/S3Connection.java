package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.TarnException;
import java.net.URI;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Amazon S3, or a store that speaks its protocol. Without keys, AWS's credential chain gives them.
 *
 * @param roleArn a role to assume with those keys
 * @param stsEndpoint where to assume it, if not at {@code endpoint} or Amazon's
 * @param readOnly whether the role's session may only list and read, whatever the role allows
 */
public record S3Connection(
        @Nullable URI endpoint,
        String region,
        @Nullable Secret accessKey,
        @Nullable Secret secretKey,
        @Nullable String roleArn,
        @Nullable Secret externalId,
        @Nullable URI stsEndpoint,
        boolean readOnly,
        @Nullable String comment)
        implements ConnectionSpec {
    public static final String TYPE = "s3";

    public S3Connection {
        region = requireNonNullElse(region, "us-east-1");
        checkUrl("endpoint", endpoint);
        checkUrl("sts_endpoint", stsEndpoint);
        if (!region.matches("[\\w-]{1,64}")) {
            throw TarnException.invalid("the field 'region' does not fit. Write one like eu-west-1.");
        }
    }

    @Override
    public Object recipient() {
        return Arrays.asList(endpoint, stsEndpoint);
    }

    private static void checkUrl(String field, @Nullable URI url) {
        if (url != null && (url.getHost() == null || !url.toString().matches("https?://[^@?#]+"))) {
            throw TarnException.invalid(
                    "the field '%s' does not fit. Write it like https://host:9000, without keys.".formatted(field));
        }
    }
}
