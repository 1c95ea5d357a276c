package io.tarn.common.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.stream.TableName;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Leave to read one snapshot of an outside table through the catalog's port. ClickHouse gets this as its access key, in
 * place of the connection's.
 *
 * @param snapshot null if the table has none
 * @param until in seconds since 1970
 */
public record FileGrant(
        TableName table, @Nullable String uuid, @Nullable Long snapshot, int schema, long until) {
    /** ClickHouse takes the path's first part for a bucket. */
    public static final String PATH = "/outside-files/";

    /** Where in the grant's folder the table's metadata is. */
    public static final String METADATA = "metadata/v1.metadata.json";

    /** Stands for the table's location. What it holds never changes, so it may be cached. */
    public String folder() {
        return UUID.nameUUIDFromBytes(
                        "%s %s %s %d".formatted(table, uuid, snapshot, schema).getBytes(UTF_8)) + "/";
    }

    public String signed(Secret key) {
        var claim = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(Json.write(this).getBytes(UTF_8));
        return claim + "." + signature(claim, key).clearText();
    }

    /** Empty if it is forged or has run out. */
    public static Optional<FileGrant> verified(String signed, Secret key) {
        var parts = signed.split("\\.", -1);
        if (parts.length != 2 || !signature(parts[0], key).matches(parts[1])) {
            return Optional.empty();
        }
        return Optional.of(read(parts[0]))
                .filter(grant -> grant.until() > Instant.now().getEpochSecond());
    }

    /** The name of the table that the part before the signature is for, to show in its place. */
    public static String tableOf(String claim) {
        try {
            return read(claim).table().toString();
        } catch (IllegalArgumentException | UncheckedIOException _) {
            return "an outside table";
        }
    }

    private static FileGrant read(String claim) {
        return Json.read(new String(Base64.getUrlDecoder().decode(claim), UTF_8), FileGrant.class);
    }

    private static Secret signature(String claim, Secret key) {
        return key.derive("outside-files " + claim);
    }
}
