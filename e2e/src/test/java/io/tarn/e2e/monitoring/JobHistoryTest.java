package io.tarn.e2e.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.state.Database;
import io.tarn.e2e.rig.Rig;
import io.tarn.gateway.monitor.History;
import io.tarn.gateway.monitor.Rounds;
import io.vertx.core.Vertx;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JobHistoryTest {
    private final Vertx vertx = Vertx.vertx();
    private final URI url = URI.create(Rig.newPostgresDatabase());
    private final Database database = new Database(vertx, url);
    private final History history = new History(database);

    /** Eight days of ten changes a second, with a restart a day ago and one moment of lag two days ago. */
    @BeforeEach
    void sample() {
        Database.migrate(url);
        database.update("INSERT INTO definitions VALUES ('job', 'shop', '{}')");
        database.update("INSERT INTO rounds VALUES ('thinning', 2, 0, now())");
        database.update("""
                INSERT INTO job_samples
                SELECT 'shop', now() - n * interval '1 minute', 600 * (CASE WHEN n < 1440 THEN 1440 ELSE 20000 END - n), 0,
                       CASE WHEN n = 2880 THEN 99 ELSE 1 END
                FROM generate_series(0, 8 * 1440) n""");
    }

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void thinningKeepsTheRatesAndTheHighestLag() {
        history.thin(round(1));

        assertThat(samples()).isBetween(7 * 288L, 7 * 288L + 62);
        var points = history.of("shop", Duration.ofDays(30));
        assertThat(points).allMatch(point -> point.changesPerSecond() > 9 && point.changesPerSecond() <= 10);
        assertThat(points)
                .filteredOn(point -> Objects.equals(point.lagSeconds(), 99.0))
                .hasSize(1);
    }

    @Test
    void onlyWhatIsDeletedLosesItsOldEventsAndLog() {
        database.update("""
                INSERT INTO events (subject, at, level, message)
                SELECT subject, now() - age * interval '1 day', 'INFO', age
                FROM unnest(ARRAY['job/shop', 'log/job/shop', 'job/gone', 'log/job/gone']) subject, unnest(ARRAY[1, 8]) age""");

        history.thin(round(1));

        assertThat(database.query("SELECT subject FROM events WHERE message = '8'"))
                .extracting(row -> row.getString(0))
                .containsExactlyInAnyOrder("job/shop", "log/job/shop");
        assertThat(database.query("SELECT subject FROM events WHERE message = '1'"))
                .hasSize(4);
    }

    @Test
    void anAlertForgetsWhatIsDeletedOnceItsEventsAreGone() {
        database.update(
                "INSERT INTO alert_marks SELECT 'duty', unnest(ARRAY['', 'job/shop', 'job/lately', 'load/gone']), now(), 1");
        database.update("INSERT INTO events (subject, level, message) VALUES ('job/lately', 'INFO', '')");

        history.thin(round(1));

        assertThat(database.query("SELECT subject FROM alert_marks"))
                .extracting(row -> row.getString(0))
                .containsExactlyInAnyOrder("", "job/shop", "job/lately");
    }

    @Test
    void aRoundThatALaterOneOvertookWritesNothing() {
        round(2).conclude(_ -> {});
        history.thin(round(1));

        assertThat(samples()).isEqualTo(8 * 1440 + 1);
    }

    private Rounds.Round round(int number) {
        return new Rounds.Round(database, "thinning", number, Instant.now());
    }

    private long samples() {
        return database.first("SELECT count(*) FROM job_samples").orElseThrow().getLong(0);
    }
}
