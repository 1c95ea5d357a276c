package io.tarn.common.state;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.problem.TarnException;
import io.vertx.sqlclient.Row;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** What users have defined, as JSON in PostgreSQL. Every {@link Secret} in a definition is stored encrypted. */
public final class Definitions {
    public static final Kind<ConnectionSpec> CONNECTIONS = new Kind<>("connection", ConnectionSpec.class);
    public static final Kind<JobSpec> JOBS = new Kind<>("job", JobSpec.class);
    public static final Kind<LayerSpec> LAYERS = new Kind<>("layer", LayerSpec.class);

    /** A kind of resource. A new one needs only a constant like those above. */
    public record Kind<T>(String name, Class<T> type) {}

    public record Stored<T>(String name, T spec, boolean pausedByHand) {}

    private static final String SELECT = "SELECT name, spec, paused_by_hand FROM definitions WHERE kind = $1";

    private final Database database;
    private final ObjectMapper atRest;

    public Definitions(Database database, Path home) {
        this.database = database;
        atRest = Json.MAPPER.copy().registerModule(encrypting(SecretCipher.open(home)));
    }

    public Optional<ConnectionSpec> connection(String name) {
        return find(CONNECTIONS, name).map(Stored::spec);
    }

    public Optional<StoredJob> job(String name) {
        return find(JOBS, name).map(Definitions::asJob);
    }

    public List<StoredJob> jobs() {
        return list(JOBS).stream().map(Definitions::asJob).toList();
    }

    public <T> Optional<Stored<T>> find(Kind<T> kind, String name) {
        return database.first(SELECT + " AND name = $2", kind.name(), name).map(row -> read(kind, row));
    }

    public <T> List<Stored<T>> list(Kind<T> kind) {
        return database.query(SELECT + " ORDER BY name", kind.name()).stream()
                .map(row -> read(kind, row))
                .toList();
    }

    /** A pause by hand stays. */
    public <T> void put(Kind<T> kind, String name, T spec) {
        database.update("""
                INSERT INTO definitions (kind, name, spec) VALUES ($1, $2, $3)
                ON CONFLICT (kind, name) DO UPDATE SET spec = excluded.spec""", kind.name(), name, encode(kind, spec));
    }

    /** Does the work of a first {@link #put} and {@link #find}, but stores nothing. */
    public <T> void rehearse(Kind<T> kind, T spec) {
        read(
                kind,
                database.first("SELECT '', $1::text, false", encode(kind, spec)).orElseThrow());
    }

    /** @return whether it existed */
    public boolean delete(Kind<?> kind, String name) {
        return database.update("DELETE FROM definitions WHERE kind = $1 AND name = $2", kind.name(), name) > 0;
    }

    public void pause(Kind<?> kind, String name) {
        database.update(
                "UPDATE definitions SET paused_by_hand = true WHERE kind = $1 AND name = $2", kind.name(), name);
    }

    /** Ends a pause by hand, and takes {@code paused: true} out of the definition. */
    public <T> void resume(Kind<T> kind, String name) {
        database.transaction(sql -> sql.first(SELECT + " AND name = $2 FOR UPDATE", kind.name(), name)
                .map(row -> sql.update(
                        "UPDATE definitions SET paused_by_hand = false, spec = $3 WHERE kind = $1 AND name = $2",
                        kind.name(),
                        name,
                        Json.read(row.getString(1), ObjectNode.class)
                                .without("paused")
                                .toString())));
    }

    /** The edit, with the stored secret in place of one that it leaves out or gives as the mask. */
    public ConnectionSpec keepingSecrets(String name, ConnectionSpec edit) {
        return switch (edit) {
            case ConnectionSpec.Mysql mysql
            when mysql.password() != null && !mysql.password().clearText().equals(Secret.MASK) -> mysql;
            case ConnectionSpec.Mysql mysql ->
                new ConnectionSpec.Mysql(
                        mysql.host(),
                        mysql.port(),
                        mysql.user(),
                        connection(name).orElse(null) instanceof ConnectionSpec.Mysql stored ? stored.password() : null,
                        mysql.tls(),
                        mysql.tlsCa(),
                        mysql.comment());
        };
    }

    private <T> String encode(Kind<T> kind, T spec) {
        try {
            return atRest.writerFor(kind.type()).writeValueAsString(spec);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T> Stored<T> read(Kind<T> kind, Row row) {
        try {
            return new Stored<>(row.getString(0), atRest.readValue(row.getString(1), kind.type()), row.getBoolean(2));
        } catch (JsonProcessingException e) {
            throw TarnException.from(e);
        }
    }

    private static StoredJob asJob(Stored<JobSpec> stored) {
        return new StoredJob(stored.name(), stored.spec(), stored.pausedByHand());
    }

    private static SimpleModule encrypting(SecretCipher cipher) {
        return new SimpleModule()
                .addSerializer(Secret.class, new JsonSerializer<>() {
                    @Override
                    public void serialize(Secret secret, JsonGenerator json, SerializerProvider provider)
                            throws IOException {
                        json.writeString(cipher.encrypt(secret));
                    }
                })
                .addDeserializer(Secret.class, new JsonDeserializer<>() {
                    @Override
                    public Secret deserialize(JsonParser json, DeserializationContext context) throws IOException {
                        return cipher.decrypt(json.getText());
                    }
                });
    }
}
