package io.tarn.common.outside;

import java.util.Map;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** Gives Glue's client the connection's keys, in place of the credential chain. Iceberg finds it by its name. */
public record GlueKeys(AwsCredentials resolveCredentials) implements AwsCredentialsProvider {
    static final String ID = "id";
    static final String SECRET = "secret";

    public static GlueKeys create(Map<String, String> properties) {
        return new GlueKeys(AwsBasicCredentials.create(properties.get(ID), properties.get(SECRET)));
    }
}
