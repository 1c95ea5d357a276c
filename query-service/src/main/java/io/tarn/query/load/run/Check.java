package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;

import io.tarn.query.load.type.Fit;
import java.util.List;

/** SQL that is true for a bad row, and SQL for the words that say why. */
record Check(String fails, String reason) {
    static String anyFails(List<Check> checks) {
        return Fit.any(checks.stream().map(Check::fails));
    }

    static String firstReason(List<Check> checks) {
        return checks.stream()
                .filter(check -> !check.fails().equals(Fit.NEVER))
                .map(check -> check.fails() + ", " + check.reason() + ", ")
                .collect(joining("", "multiIf(0, '', ", "'')"));
    }
}
