package io.tarn.writer;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code -Dseed=N -Dseeds=M} runs M seeds from N on. */
class RandomStreamTest {
    static LongStream seeds() {
        long first = Long.getLong("seed", 1);
        return LongStream.range(first, first + Long.getLong("seeds", 4));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyCommitLeavesWhatTheModelHolds(long seed, @TempDir Path folder) {
        try (var lake = new TestLake(folder, seed % 2 == 0 ? 4 << 10 : 64 << 20)) {
            var stream = new RandomStream(lake, seed);
            for (int step = 0; step < 120; step++) {
                stream.step();
            }
            stream.finish();
            lake.awaitMaintenance();
            assertThat(lake.storage.budget().used()).isZero();
            assertThat(lake.storage.metrics().maintenanceFailures().count()).isZero();
        }
    }
}
