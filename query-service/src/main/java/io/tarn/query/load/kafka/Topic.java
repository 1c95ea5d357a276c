package io.tarn.query.load.kafka;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/**
 * A topic at one moment. Its offsets are keyed by partition.
 *
 * @param ends the offsets after the last messages that are committed
 */
record Topic(String name, String id, Map<String, Long> beginnings, Map<String, Long> ends) {
    static Optional<Topic> find(Brokers brokers, String name) {
        return brokers.describe(name).map(topic -> {
            var partitions = topic.getPartitions().stream()
                    .map(partition -> new TopicPartition(name, partition.getPartition()))
                    .collect(toSet());
            return brokers.reading(reader -> new Topic(
                    name,
                    topic.getTopicId().toString(),
                    byNumber(reader.beginningOffsets(partitions).await()),
                    byNumber(reader.endOffsets(partitions).await())));
        });
    }

    TopicPartition partition(String number) {
        return new TopicPartition(name, Integer.parseInt(number));
    }

    /** Of each partition's first message from that time on, or else its end. */
    Map<String, Long> offsetsAt(Brokers brokers, Instant time) {
        var asked = ends.keySet().stream().collect(toMap(this::partition, _ -> Math.max(0, time.toEpochMilli())));
        var offsets = new HashMap<>(ends);
        brokers.reading(reader -> reader.offsetsForTimes(asked).await()).forEach((partition, found) -> {
            if (found != null) {
                offsets.merge(Integer.toString(partition.partition()), found.offset(), Math::min);
            }
        });
        return offsets;
    }

    private static Map<String, Long> byNumber(Map<TopicPartition, Long> offsets) {
        var byNumber = new TreeMap<String, Long>();
        offsets.forEach((partition, offset) -> byNumber.put(Integer.toString(partition.partition()), offset));
        return byNumber;
    }
}
