package io.tarn.cli.command;

import io.tarn.cli.replicate.MysqlUrl;
import io.tarn.cli.serve.Environment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code tarn replicate}. Most are fields of its connection and its job. */
final class ReplicateOptions {
    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "Of the job and its namespace. Default: the database's.")
    @Nullable
    String name;

    @Option(names = "--include", paramLabel = "TABLE", split = ",", description = "Only these. * and ? make a pattern.")
    @Nullable
    List<String> include;

    @Option(names = "--exclude", paramLabel = "TABLE", split = ",", description = "Not these.")
    @Nullable
    List<String> exclude;

    @Option(
            names = "--existing",
            paramLabel = "CHOICE",
            description = "resume or replace the tables that a deleted job of this name left.")
    @Nullable
    String existing;

    @Option(
            names = "--tls",
            paramLabel = "MODE",
            description = "disabled, preferred, required, verify_ca or verify_identity.")
    @Nullable
    String tls;

    @Option(names = "--tls-ca", paramLabel = "FILE", description = "The PEM certificates to trust.")
    @Nullable
    String tlsCa;

    @Option(names = "--exit", description = "Stops a Tarn that it started, once the copy is made.")
    boolean exit;

    Map<String, Object> connectionFields(MysqlUrl url, Environment environment) {
        Map<String, Object> fields = new HashMap<>();
        put(
                fields,
                "password",
                url.password() == null
                        ? environment.variables().get("MYSQL_PWD")
                        : url.password().clearText());
        put(fields, "tls", tls);
        put(fields, "tls_ca", tlsCa == null ? null : Input.content(tlsCa));
        return fields;
    }

    Map<String, Object> jobFields() {
        Map<String, Object> fields = new HashMap<>();
        put(fields, "include", include);
        put(fields, "exclude", exclude);
        put(fields, "existing", existing);
        return fields;
    }

    private static void put(Map<String, Object> fields, String field, @Nullable Object value) {
        if (value != null) {
            fields.put(field, value);
        }
    }
}
