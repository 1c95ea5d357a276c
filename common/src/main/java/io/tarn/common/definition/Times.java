package io.tarn.common.definition;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/** Points in time as users write them. */
public final class Times {
    public static final String FORMS =
            "Write one like '2026-01-31 12:00:00' (UTC), '2026-01-31T12:00:00+01:00', or Unix seconds.";

    private Times() {}

    public static Optional<Instant> parse(String text) {
        try {
            if (text.matches("\\d{1,11}(\\.\\d{1,9})?")) {
                return Optional.of(Instant.ofEpochMilli(
                        new BigDecimal(text).movePointRight(3).longValue()));
            }
            var iso = text.replaceFirst("^(.{10}) ", "$1T").replace(" ", "").replace("UTC", "Z");
            if (iso.length() == "2026-01-31".length()) {
                return Optional.of(LocalDate.parse(iso).atStartOfDay().toInstant(ZoneOffset.UTC));
            }
            return Optional.of(OffsetDateTime.parse(iso.matches(".*T.*[-+Z].*") ? iso : iso + "Z")
                    .toInstant());
        } catch (DateTimeParseException _) {
            return Optional.empty();
        }
    }
}
