package io.tarn.common.definition;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.tarn.common.problem.TarnException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** A length of time as users write it: {@code 500ms}, {@code 5s}, {@code 10m}, {@code 2h} or {@code 7d}. */
public record Interval(Duration duration) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,6}) ?(ms|s|m|h|d)");
    private static final Map<String, Long> UNIT_MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Interval parse(String text) {
        var form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!form.matches() || Long.parseLong(form.group(1)) == 0) {
            throw TarnException.invalid(
                    "'%s' is not a length of time. Write one like 500ms, 5s, 10m, 2h or 7d.".formatted(text));
        }
        return new Interval(
                Duration.ofMillis(Long.parseLong(form.group(1)) * requireNonNull(UNIT_MILLIS.get(form.group(2)))));
    }

    @JsonValue
    @Override
    public String toString() {
        long millis = duration.toMillis();
        var unit = UNIT_MILLIS.entrySet().stream()
                .filter(candidate -> millis % candidate.getValue() == 0)
                .max(Map.Entry.comparingByValue())
                .orElseThrow();
        return millis / unit.getValue() + unit.getKey();
    }
}
