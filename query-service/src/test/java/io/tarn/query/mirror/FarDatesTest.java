package io.tarn.query.mirror;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.batch.LongVector;
import io.tarn.common.stream.TableName;
import java.time.LocalDate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FarDatesTest {
    private final TableName table = new TableName("shop", "leases");
    private final FarDates onAnOlderServer = new FarDates(() -> false, (_, _) -> {});

    @Test
    void aServerThatWouldClampADateNeverGetsIt() {
        onAnOlderServer.check(table, column(), days("1900-01-01", "2299-12-31"));

        assertThatThrownBy(() -> onAnOlderServer.check(table, column(), days("2000-01-01", "2300-01-01")))
                .hasMessageContainingAll("UNSUPPORTED_TYPE", "'until' of shop.leases", "2300-01-01");
    }

    private static Column column() {
        return new Column("until", "date", true, null);
    }

    private static LongVector days(String... dates) {
        var days = new LongVector(dates.length);
        Stream.of(dates).forEach(date -> days.append(LocalDate.parse(date).toEpochDay()));
        return days;
    }
}
