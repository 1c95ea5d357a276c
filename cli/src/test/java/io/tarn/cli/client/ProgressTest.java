package io.tarn.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.job.JobStatus;
import io.tarn.common.json.Json;
import org.junit.jupiter.api.Test;

class ProgressTest {
    @Test
    void theBarCountsFinishedTablesInFullAndOthersByTheirEstimate() {
        assertThat(line(200, 700)).isEqualTo("[############............] 50%  500 rows, 1 of 2 tables");
    }

    @Test
    void aLowEstimateDoesNotMakeItLookDone() {
        assertThat(line(5_000, 10)).contains("99%", "5,300 rows");
    }

    private static String line(long loaded, long estimate) {
        return Progress.line(Json.read("""
                {"state": "snapshotting", "tables": {"a": {"state": "current", "snapshot_rows": 300},
                 "b": {"state": "loading", "snapshot_rows": %d, "estimated_rows": %d}}}""".formatted(loaded, estimate), JobStatus.class));
    }
}
