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
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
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
    public static final Kind<LoadSpec> LOADS = new Kind<>("load", LoadSpec.class);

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

    /** A stored connection that must exist, and be of this type. */
    public <S extends ConnectionSpec> S connection(String name, Class<S> type) {
        return connection(name)
                .filter(type::isInstance)
                .map(type::cast)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.UNKNOWN_CONNECTION,
                        "there is no connection '%s' of the type needed here. Define it with PUT /api/v1/connections/%s."
                                .formatted(name, name)));
    }

    /** The {@code type} of a connection, stored or built in. This decrypts nothing. */
    public Optional<String> connectionType(String name) {
        return Optional.ofNullable(ConnectionSpec.BUILT_IN.get(name))
                .map(ConnectionSpec.BuiltIn::type)
                .or(() -> database.first(SELECT + " AND name = $2", CONNECTIONS.name(), name)
                        .map(row -> Json.read(row.getString(1), ObjectNode.class)
                                .path("type")
                                .asText()));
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

    /** The edit, with the stored secret in place of each that it leaves out or gives as the mask. */
    public ConnectionSpec keepingSecrets(String name, ConnectionSpec edit) {
        return KeptSecrets.in(edit, () -> connection(name), ConnectionSpec::recipient);
    }

    /** A connection that is not stored yet, with its secrets encrypted, as it may cross the bus. */
    public String seal(ConnectionSpec spec) {
        return encode(CONNECTIONS, spec);
    }

    public <S extends ConnectionSpec> S unseal(String sealed, Class<S> type) {
        return type.cast(decode(CONNECTIONS, sealed));
    }

    private <T> String encode(Kind<T> kind, T spec) {
        try {
            return atRest.writerFor(kind.type()).writeValueAsString(spec);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T> Stored<T> read(Kind<T> kind, Row row) {
        return new Stored<>(row.getString(0), decode(kind, row.getString(1)), row.getBoolean(2));
    }

    private <T> T decode(Kind<T> kind, String json) {
        try {
            return atRest.readValue(json, kind.type());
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
