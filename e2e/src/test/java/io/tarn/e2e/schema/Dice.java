package io.tarn.e2e.schema;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded choices. Run a test again with {@code -Dseed=N}, and for longer with {@code -Drounds=N}. */
final class Dice {
    static final long SEED = Long.getLong("seed", 1);

    private final Random random = new Random(SEED);

    static int rounds(int otherwise) {
        return Integer.getInteger("rounds", otherwise);
    }

    /** Both ends included. */
    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    long bits() {
        return random.nextLong();
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String... choices) {
        return pick(List.of(choices));
    }

    String maybe(int oneIn, String text) {
        return oneIn(oneIn) ? text : "";
    }

    String joined(int count, String separator, Supplier<String> part) {
        return Stream.generate(part).limit(count).collect(joining(separator));
    }

    String digits(int count) {
        return joined(count, "", () -> Integer.toString(between(0, 9)));
    }
}
