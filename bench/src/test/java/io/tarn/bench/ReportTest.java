package io.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    @Test
    void comparesMediansOfTheSamePhase() {
        String report = Report.of(List.of(
                orders(Workload.Phase.SNAPSHOT, "tarn", 9, 4),
                orders(Workload.Phase.CDC, "tarn", 1, 1),
                orders(Workload.Phase.SNAPSHOT, "spark", 5, 16),
                orders(Workload.Phase.SNAPSHOT, "tarn", 1, 5),
                orders(Workload.Phase.SNAPSHOT, "spark", 7, 16),
                orders(Workload.Phase.SNAPSHOT, "tarn", 2, 3)));

        assertThat(report.replaceAll(" +", " ").lines().skip(1))
                .containsExactly(
                        "orders snapshot tarn 6,000 2.00 3,000 4.0",
                        "orders snapshot spark 6,000 6.00 1,000 16.0 3.00x 0.25x",
                        "orders cdc tarn 6,000 1.00 6,000 1.0");
    }

    private static Measurement orders(Workload.Phase phase, String system, double seconds, double cpuSeconds) {
        return new Measurement(Workload.ORDERS, phase, system, 6000, seconds, cpuSeconds);
    }
}
