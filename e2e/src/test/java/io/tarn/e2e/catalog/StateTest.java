package io.tarn.e2e.catalog;

import static io.tarn.common.state.Definitions.CONNECTIONS;
import static io.tarn.common.state.Definitions.JOBS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Json;
import io.tarn.common.state.Database;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.Events;
import io.tarn.common.state.KeyProof;
import io.tarn.common.state.StoredJob;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

final class StateTest {
    private static RunningCatalog server;

    private final Definitions definitions = server.services.definitions();
    private final Database database = server.services.database();

    @BeforeAll
    static void start() {
        server = new RunningCatalog();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void aSecretIsStoredEncryptedUnderAPrivateKey() throws IOException {
        var home = server.services.settings().home();
        definitions.put(CONNECTIONS, "shop", mysql("old", new Secret("hunter2")));

        assertThat(database.first("SELECT spec FROM definitions WHERE name = 'shop'")
                        .orElseThrow()
                        .getString(0))
                .contains("password")
                .doesNotContain("hunter2", Secret.MASK);
        assertThat(new Definitions(database, home).connection("shop")).contains(mysql("old", new Secret("hunter2")));
        assertThat(Files.getPosixFilePermissions(home.resolve("secret-key")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThatThrownBy(() -> new Definitions(database, Rig.newFolder("home")).connection("shop"))
                .hasMessageContaining("another key");
    }

    @Test
    void aSecretLeftOutOrMaskedStaysAsItWas() {
        definitions.put(CONNECTIONS, "edited", mysql("old", new Secret("first")));

        assertThat(definitions.keepingSecrets("edited", mysql("new", null)))
                .isEqualTo(mysql("new", new Secret("first")));
        assertThat(definitions.keepingSecrets("edited", mysql("new", new Secret(Secret.MASK))))
                .isEqualTo(mysql("new", new Secret("first")));
        assertThat(definitions.keepingSecrets("edited", mysql("new", new Secret(""))))
                .as("an empty one is removed")
                .isEqualTo(mysql("new", null));
    }

    @Test
    void secretsUnderALostKeyCanBeGivenAnewWithoutThoseThatWereNeverSet() {
        definitions.put(CONNECTIONS, "bucket", s3("\"access_key\": \"a\", \"secret_key\": \"old\""));
        var withoutKey = new Definitions(database, Rig.newFolder("home"));

        var anew = s3("\"access_key\": \"a\", \"secret_key\": \"new\"");
        assertThat(withoutKey.keepingSecrets("bucket", anew)).isEqualTo(anew);
        assertThatThrownBy(() -> withoutKey.keepingSecrets("bucket", s3("\"comment\": \"no secret\"")))
                .hasMessageContaining("another key");
    }

    @Test
    void aBackupNeverVouchesForAKeyThatItMadeItself() {
        assertThatThrownBy(() -> KeyProof.make(Rig.newFolder("home"))).hasMessageContaining("TARN_SECRET_KEY is unset");
    }

    @Test
    void onlyResumeEndsAPause() {
        definitions.put(JOBS, "job", job(false));
        definitions.pause(JOBS, "job");
        definitions.put(JOBS, "job", job(false));
        assertThat(definitions.job("job").orElseThrow().paused()).isTrue();

        definitions.put(JOBS, "job", job(true));
        definitions.resume(JOBS, "job");
        assertThat(definitions.job("job")).contains(new StoredJob("job", job(false), false));
    }

    @Test
    void onlyTheNewestEventsOfASubjectAreKept() {
        var events = server.services.events();
        events.record("quiet", Events.Level.ERROR, "orders", "with a \0 in it");
        IntStream.range(0, Events.KEPT + 5)
                .forEach(number -> events.record("busy", Events.Level.INFO, null, "event " + number));

        assertThat(events.recent("busy", Integer.MAX_VALUE))
                .extracting(Events.Event::message)
                .hasSize(Events.KEPT)
                .startsWith("event 1004")
                .endsWith("event 5");
        assertThat(events.recent("quiet", 10)).extracting(Events.Event::table).containsExactly("orders");
    }

    @Test
    void failedAndInterruptedTransactionsChangeNothingAndGiveTheirConnectionsBack() {
        for (int round = 0; round < 30; round++) {
            assertThatThrownBy(() -> database.transaction(
                            sql -> sql.update("INSERT INTO leases VALUES ('undone', 1)") / sql.update("no statement")))
                    .hasMessageContaining("syntax error");
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> database.transaction(sql -> sql.update("INSERT INTO leases VALUES ('undone', 1)")))
                    .isInstanceOf(InterruptedException.class);
            Thread.interrupted();
        }
        assertThat(server.services.leases().claim("undone")).isEqualTo(1);
    }

    private static ConnectionSpec mysql(String host, Secret password) {
        return new ConnectionSpec.Mysql(host, 3306, "tarn", password, ConnectionSpec.Tls.PREFERRED, null, null);
    }

    private static ConnectionSpec s3(String fields) {
        return Json.read("{\"type\": \"s3\", %s}".formatted(fields), ConnectionSpec.class);
    }

    private static JobSpec job(boolean paused) {
        return Json.read("""
                {"source": "shop", "database": "d", "paused": %s, "tables": {"t": {"partition": "/{c, month}"}, "u": {}}}""".formatted(paused), JobSpec.class);
    }
}
