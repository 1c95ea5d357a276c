package io.tarn.query.load.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.load.feed.Delivery;
import io.tarn.query.load.feed.Feed;
import io.tarn.query.load.feed.NotYet;
import io.tarn.query.load.feed.Position;
import io.tarn.query.load.feed.Position.InTopic;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The messages of a topic. Each look finds its partitions and their ends afresh. */
public final class TopicFeed implements Feed {
    private static final long MOST_IN_RUN = 2_000_000;
    private static final long MOST_IN_PART = 250_000;
    private static final int MEASURED = 100;

    private final LoadSpec spec;
    private final Brokers brokers;
    private final boolean addsMetadata;
    private final boolean addsKey;

    public TopicFeed(LoadSpec spec, Brokers brokers) {
        this.spec = spec;
        this.brokers = brokers;
        addsMetadata =
                Messages.METADATA.matcher(requireNonNullElse(spec.sql(), "")).find();
        addsKey = Messages.KEY.matcher(requireNonNullElse(spec.sql(), "")).find();
    }

    /** An offset that is new in the definition moves its partition there. */
    @Override
    public Position start(@Nullable Position saved) {
        var position = saved instanceof InTopic known ? known : firstPosition();
        var next = new TreeMap<>(position.next());
        spec.from().offsets().forEach((partition, offset) -> {
            if (!offset.equals(position.given().get(partition))) {
                next.put(partition, offset);
            }
        });
        var given = new TreeMap<>(position.given());
        given.putAll(spec.from().offsets());
        return new InTopic(position.topicId(), next, given, position.endsAtStart());
    }

    @Override
    public Backlog look(Position position) {
        var topic = topic();
        requireStillThere(topic, (InTopic) position);
        return new Backlog() {
            @Override
            public long size(Position position) {
                return lacking(topic, (InTopic) position).values().stream()
                        .mapToLong(Long::longValue)
                        .sum();
            }

            @Override
            public Optional<Delivery> next(Position position) {
                return size(position) == 0 ? Optional.empty() : Optional.of(delivery(topic, (InTopic) position));
            }
        };
    }

    @Override
    public Optional<Rows> sample() {
        var topic = topic();
        var position = new InTopic(topic.id(), topic.beginnings(), Map.of(), Map.of());
        return lacking(topic, position).isEmpty()
                ? Optional.empty()
                : Optional.ofNullable(delivery(topic, position).rows());
    }

    @Override
    public void close() {
        brokers.close();
    }

    private Topic topic() {
        return Topic.find(brokers, spec.from().address())
                .orElseThrow(() -> new NotYet(
                        "there is no topic '%s' yet.".formatted(spec.from().address())));
    }

    private InTopic firstPosition() {
        if (spec.startFrom().equals(LoadSpec.NOW)) {
            return Topic.find(brokers, spec.from().address())
                    .map(topic -> new InTopic(topic.id(), topic.ends(), Map.of(), Map.of()))
                    .orElse(new InTopic(null, Map.of(), Map.of(), Map.of()));
        }
        var topic = topic();
        return spec.startTime()
                .map(time -> new InTopic(topic.id(), offsetsAt(topic, time), Map.of(), topic.ends()))
                .orElse(new InTopic(topic.id(), topic.beginnings(), Map.of(), Map.of()));
    }

    private Map<String, Long> offsetsAt(Topic topic, Instant time) {
        if (time.isAfter(Instant.now())) {
            throw new NotYet("it starts at %s.".formatted(time));
        }
        var offsets = topic.offsetsAt(brokers, time);
        offsets.forEach((partition, offset) -> {
            boolean mayHaveLost = offset > 0
                    && offset.equals(topic.beginnings().get(partition))
                    && (spec.after() != null || !offset.equals(topic.ends().get(partition)));
            if (mayHaveLost && !spec.from().offsets().containsKey(partition)) {
                throw lost(topic, partition, "no longer reaches back to " + time, offset);
            }
        });
        return offsets;
    }

    private static void requireStillThere(Topic topic, InTopic position) {
        if (position.topicId() != null && !position.topicId().equals(topic.id())) {
            throw new TarnException(
                    ErrorCode.POSITION_LOST,
                    "the topic '%s' was deleted and made again, so the load's offsets mean nothing. Delete the load and define it again."
                            .formatted(topic.name()));
        }
        position.next().keySet().stream()
                .filter(partition -> !topic.ends().containsKey(partition))
                .findFirst()
                .filter(partition -> position.next().getOrDefault(partition, 0L) > 0)
                .ifPresent(partition -> {
                    throw lost(topic, partition, "does not exist", 0);
                });
        topic.ends().forEach((partition, end) -> {
            long next = position.next().getOrDefault(partition, 0L);
            long beginning = topic.beginnings().getOrDefault(partition, 0L);
            if (next < beginning) {
                throw lost(
                        topic,
                        partition,
                        "has lost the offsets %d to %d to retention before they were loaded"
                                .formatted(next, beginning - 1),
                        beginning);
            }
            if (next > end) {
                throw lost(topic, partition, "ends at offset %d, before the load's %d".formatted(end, next), end);
            }
        });
    }

    private static TarnException lost(Topic topic, String partition, String cause, long offset) {
        return new TarnException(
                ErrorCode.POSITION_LOST,
                "topic %s, partition %s %s. To go on regardless, set 'from.offsets' to {%s: %d}."
                        .formatted(topic.name(), partition, cause, partition, offset));
    }

    /** By partition, where it is more than nothing. */
    private static Map<String, Long> lacking(Topic topic, InTopic position) {
        var lacking = new TreeMap<>(topic.ends());
        lacking.replaceAll((partition, end) -> end - position.next().getOrDefault(partition, 0L));
        lacking.values().removeIf(count -> count <= 0);
        return lacking;
    }

    /** Each partition gives the same share of what it lacks, so none waits for another. */
    private Delivery delivery(Topic topic, InTopic position) {
        var lacking = lacking(topic, position);
        long all = lacking.values().stream().mapToLong(Long::longValue).sum();
        var fullest = Collections.max(lacking.entrySet(), Map.Entry.comparingByValue())
                .getKey();
        long messageBytes = all <= MEASURED
                ? 1
                : usualBytes(messages(topic, position, fullest, 0, requireNonNull(lacking.get(fullest))));
        double share = Math.min(1, (double) Math.min(MOST_IN_RUN, Delivery.USUAL_BYTES / messageBytes) / all);
        var parts = new ArrayList<Rows.Part>();
        var next = new TreeMap<>(position.next());
        var description = new StringJoiner(", ", topic.name() + " ", "");
        lacking.forEach((partition, count) -> {
            long taken = Math.min(count, (long) Math.ceil(count * share));
            for (long skipped = 0; skipped < taken; skipped += MOST_IN_PART) {
                parts.add(messages(topic, position, partition, skipped, Math.min(MOST_IN_PART, taken - skipped)));
            }
            long end = next.merge(partition, taken, Long::sum);
            description.add("%s:%d-%d".formatted(partition, end - taken, end - 1));
        });
        return new Delivery(
                description.toString(),
                new Rows.Text(parts, (long) (all * share * messageBytes), Map.of()),
                new InTopic(topic.id(), next, position.given(), position.endsAtStart()),
                Map.of());
    }

    private Messages messages(Topic topic, InTopic position, String partition, long skipped, long count) {
        long start = position.next().getOrDefault(partition, 0L) + skipped;
        // Producers set the times, so a message from before the start can follow one from after it.
        long oldBelow = position.given().containsKey(partition)
                ? 0
                : position.endsAtStart().getOrDefault(partition, 0L);
        long startMillis = spec.startTime().map(Instant::toEpochMilli).orElse(Long.MIN_VALUE);
        boolean skipsTombstones = Boolean.TRUE.equals(spec.from().skipTombstones());
        return new Messages(
                brokers,
                topic.partition(partition),
                start,
                start + count,
                message -> (skipsTombstones && message.value() == null)
                        || (message.offset() < oldBelow && message.timestamp() < startMillis),
                addsMetadata,
                addsKey);
    }

    private static long usualBytes(Messages messages) {
        var sizes = new LongSummaryStatistics();
        messages.readTo(new RecordSink() {
            @Override
            public void open(String place, Layout layout) {}

            @Override
            public void accept(long number, byte[] bytes, int from, int to) {
                sizes.accept(to - from);
            }

            @Override
            public boolean hasEnough() {
                return sizes.getCount() >= MEASURED;
            }
        });
        return Math.max(1, (long) sizes.getAverage());
    }
}
