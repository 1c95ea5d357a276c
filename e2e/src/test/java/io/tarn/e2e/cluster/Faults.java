package io.tarn.e2e.cluster;

import static org.awaitility.Awaitility.await;

import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Container;
import io.tarn.e2e.rig.Members;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What can go wrong. Each fault strikes, lasts until it has been felt, and is mended. */
final class Faults {
    private static final Duration LIMIT = Duration.ofMinutes(3);

    interface Strike {
        void run() throws IOException;
    }

    record Fault(String name, Strike strike) {}

    private final Stack stack;
    private final Bank bank;
    private final Random random;
    private final List<Duration> takeovers = new ArrayList<>();

    Faults(Stack stack, Bank bank, Random random) {
        this.stack = stack;
        this.bank = bank;
        this.random = random;
    }

    /** One of each kind, in the seed's order. */
    List<Fault> shuffled() {
        var all = new ArrayList<Fault>();
        for (String service : Stack.SERVICES) {
            all.add(new Fault("SIGKILL of " + service, () -> kill(victim(service))));
            all.add(new Fault("SIGSTOP of " + service, () -> freeze(service, victim(service))));
        }
        all.addAll(List.of(
                new Fault("SIGTERM of a service", this::handOver),
                new Fault("restart of MySQL", bank::restart),
                new Fault("restart of PostgreSQL", stack::restartPostgres),
                new Fault("restart of ClickHouse", stack::restartClickHouse),
                new Fault("restart of S3", this::restartStore),
                new Fault("cut connections", this::cutConnections),
                new Fault("S3 errors", () -> refuseAtS3(503, "SlowDown")),
                new Fault("lost commit reply", this::loseCommitReply),
                new Fault("full disk of S3", () -> refuseAtS3(507, "InsufficientStorage")),
                new Fault("full disk of the writers", this::fillDisks)));
        Collections.shuffle(all, random);
        return all;
    }

    /** From each death or freeze until both jobs had committed again. */
    List<Duration> takeovers() {
        return takeovers;
    }

    /** A replica that has work, if there is one. */
    private Container victim(String service) throws IOException {
        var replicas = new ArrayList<>(stack.replicas(service));
        Collections.shuffle(replicas, random);
        return Members.work(stack.api(), replicas.getFirst().log()).isEmpty()
                ? replicas.getLast()
                : replicas.getFirst();
    }

    private void kill(Container victim) {
        victim.close();
        awaitTakeover();
        revive(victim);
    }

    /** The proxy cannot tell a frozen gateway from a slow one, so no call waits for that to wear off. */
    private void freeze(String service, Container victim) throws IOException {
        long evictions = evictions();
        Commands.signal(victim.handle(), "STOP");
        try {
            if (!service.equals("gateway")) {
                awaitTakeover();
            }
            await().atMost(LIMIT).until(() -> evictions() > evictions);
        } finally {
            Commands.signal(victim.handle(), "CONT");
        }
    }

    private long evictions() throws IOException {
        long count = 0;
        for (String service : Stack.SERVICES) {
            for (Container replica : stack.replicas(service)) {
                count += replica.log()
                        .lines()
                        .filter(line -> line.contains("has gone quiet"))
                        .count();
            }
        }
        return count;
    }

    private void awaitTakeover() {
        var since = Instant.now();
        bank.awaitCommits(stack.api());
        takeovers.add(Duration.between(since, Instant.now()));
    }

    private void handOver() throws IOException {
        var victim = victim(Stack.SERVICES.get(random.nextInt(Stack.SERVICES.size())));
        victim.stop();
        revive(victim);
    }

    private void restartStore() {
        var store = stack.replicas("s3").getFirst();
        store.close();
        revive(store);
    }

    private static void revive(Container container) {
        container.start();
        container.awaitHealthy();
    }

    private void cutConnections() throws IOException {
        for (Relay relay :
                List.of(bank.relay(), stack.relayTo("postgres"), stack.relayTo("s3"), stack.relayTo("clickhouse"))) {
            relay.cutOpenConnections();
        }
    }

    private void refuseAtS3(int status, String code) {
        var relay = stack.relayTo("s3");
        int enough = relay.refusals() + 10 + random.nextInt(30);
        var body = "<Error><Code>%s</Code></Error>".formatted(code);
        relay.refuseWith("HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
                .formatted(status, code, body.length(), body));
        await().atMost(LIMIT).until(() -> relay.refusals() >= enough);
        relay.refuseWith(null);
    }

    /** PostgreSQL commits a job's checkpoint, and the catalog never hears of it. */
    private void loseCommitReply() {
        var relay = stack.relayTo("postgres");
        int lost = relay.lostAnswers();
        relay.loseTheAnswerTo("/metadata/", "COMMIT");
        await().atMost(LIMIT).until(() -> relay.lostAnswers() > lost);
    }

    /** No file of a writer can grow, until the job says so. */
    private void fillDisks() {
        limitFiles("0");
        try {
            await().atMost(LIMIT).until(() -> stack.api().status("lake").error() != null);
        } finally {
            limitFiles("unlimited");
        }
    }

    private void limitFiles(String bytes) {
        stack.replicas("writer")
                .forEach(writer -> Commands.run(new ProcessBuilder(
                                "prlimit", "--pid=" + writer.handle().pid(), "--fsize=" + bytes + ":"))
                        .succeeded());
    }
}
