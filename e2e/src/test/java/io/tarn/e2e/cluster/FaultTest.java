package io.tarn.e2e.cluster;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Two of each service, started from {@code docker-compose.yml}, under faults and continuous writes. {@code -Dfaults=N}
 * sets how many strike, and {@code -Dseed=N} their order and victims. Every twenty hold one of each kind, unless
 * {@code -Dkinds=REGEX} chooses some.
 */
class FaultTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int FAULTS = Integer.getInteger("faults", 4);
    private static final Pattern KINDS = Pattern.compile(System.getProperty("kinds", ""));

    @Test
    @Timeout(value = 12, unit = TimeUnit.HOURS) // Each wait within has a limit of its own.
    void lakeLayersAndMirrorEndEqualToMysqlAndNoQuerySeesPartOfATransaction() throws IOException {
        var random = new Random(SEED);
        try (var stack = new Stack();
                var bank = new Bank(SEED)) {
            stack.up();
            var api = stack.api();
            bank.define(api);
            bank.awaitAudit();

            var faults = new Faults(stack, bank, random);
            var due = new ArrayDeque<Faults.Fault>();
            for (int number = 1; number <= FAULTS; number++) {
                if (due.isEmpty()) {
                    faults.shuffled().stream()
                            .filter(kind -> KINDS.matcher(kind.name()).find())
                            .forEach(due::add);
                }
                var fault = due.remove();
                var began = Instant.now();
                // So that faults also meet snapshots, whose chunks are spread over the members.
                if (random.nextInt(3) == 0) {
                    Bank.patiently(() -> api.reload("lake", "savings"));
                }
                System.out.printf("Fault %d: %s%n", number, fault.name());
                fault.strike().run();
                bank.awaitCommits(api);
                bank.awaitAudit();
                System.out.printf(
                        "  over after %d s%n",
                        Duration.between(began, Instant.now()).toSeconds());
            }

            long queries = bank.assertAllEqualsMysql(api);
            System.out.printf(
                    "Seed %d: %d faults, %d queries that saw whole transactions, takeovers in %s ms%n",
                    SEED,
                    FAULTS,
                    queries,
                    faults.takeovers().stream().map(Duration::toMillis).sorted().toList());
        }
    }
}
