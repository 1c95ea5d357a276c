package io.tarn.cdc.rows;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tarn.cdc.source.Source;
import io.tarn.cdc.type.Collation;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.stream.Folding;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Compares text as the source does. A foreign key matches under its collation, so {@code RENE} can refer to {@code rené}. */
public final class Collations {
    /** Beyond the first three planes of Unicode, no collation calls two characters equal unless it calls all of them so. */
    private static final int CODE_POINTS = 0x3_0001;

    private static final String DIGITS = IntStream.range(0, 64)
            .mapToObj(digit -> "SELECT " + digit + " AS n")
            .collect(joining(" UNION ALL "));
    private static final Pattern FIRST_LEVEL = Pattern.compile("^((?:....)*?)0000.*");

    private final Source source;
    private final Map<Collation, Folding> foldings = new HashMap<>();

    public Collations(Source source) {
        this.source = source;
    }

    Folding folding(Collation collation) {
        return foldings.computeIfAbsent(collation, this::learn);
    }

    boolean areEqual(Collation collation, String one, String other) {
        var text = "CONVERT(? USING %s) COLLATE %s".formatted(collation.characterSet(), collation.name());
        return one.equals(other)
                || "1"
                        .equals(source.rows("SELECT %1$s = %1$s".formatted(text), one, other)
                                .getFirst()
                                .getFirst());
    }

    private Folding learn(Collation collation) {
        // Weights for accents and case follow a separator, and would not add up character by character.
        boolean hasLevels = collation.name().matches(".*_(0900|uca1400|520_w2).*")
                && !collation.name().endsWith("_bin");
        var weights = new BytesVector(CODE_POINTS);
        var query = """
                WITH digit AS (%s), point AS (SELECT a.n * 4096 + b.n * 64 + c.n AS n FROM digit a, digit b, digit c WHERE a.n * 4096 < %d)
                SELECT HEX(WEIGHT_STRING(CONVERT(CONVERT(UNHEX(LPAD(HEX(n), 8, '0')) USING utf32) USING %s) COLLATE %s)) FROM point WHERE n < %2$d ORDER BY n""".formatted(DIGITS, CODE_POINTS, collation.characterSet(), collation.name());
        for (var row : source.rows(query)) {
            var hex = requireNonNullElse(row.getFirst(), "");
            weights.append(
                    HexFormat.of().parseHex(hasLevels ? FIRST_LEVEL.matcher(hex).replaceFirst("$1") : hex));
        }
        return new Folding(collation.name(), weights);
    }
}
