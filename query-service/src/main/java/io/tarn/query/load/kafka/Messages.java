package io.tarn.query.load.kafka;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import io.vertx.kafka.client.consumer.KafkaReadStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A stretch of one partition.
 *
 * @param end the offset after it
 * @param isLeftOut tells the messages that are no records of the load
 * @param addsMetadata whether each record gets the fields that say where and when it is from
 * @param addsKey whether the key is among them
 */
record Messages(
        Brokers brokers,
        TopicPartition partition,
        long start,
        long end,
        Predicate<ConsumerRecord<ByteBuffer, ByteBuffer>> isLeftOut,
        boolean addsMetadata,
        boolean addsKey)
        implements Rows.Part {
    static final Pattern METADATA = Pattern.compile("\\b_(partition|offset|timestamp|key)\\b");

    static final Pattern KEY = Pattern.compile("\\b_key\\b");

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

    @Override
    public void readTo(RecordSink sink) {
        sink.open("topic %s, partition %d, offset ".formatted(partition.topic(), partition.partition()), Layout.JSON);
        brokers.reading(reader -> {
            reader.assign(Set.of(partition)).await();
            reader.seek(partition, start).await();
            read(reader, sink);
            return sink;
        });
    }

    private void read(KafkaReadStream<ByteBuffer, ByteBuffer> reader, RecordSink sink) {
        long next = start;
        var deadline = Instant.now().plus(LONGEST_SILENCE);
        while (next < end) {
            var polled = reader.poll(POLL).await();
            for (var message : polled.records(partition)) {
                if (message.offset() >= end || sink.hasEnough()) {
                    return;
                }
                if (!isLeftOut.test(message)) {
                    hand(message, sink);
                }
            }
            // Transactions and compaction leave offsets that hold no message.
            long position = reader.position(partition).await();
            if (position > next) {
                next = position;
                deadline = Instant.now().plus(LONGEST_SILENCE);
            } else if (Instant.now().isAfter(deadline)) {
                throw new TarnException(
                        ErrorCode.SOURCE_UNREACHABLE,
                        "Kafka sends nothing from %s at offset %d. Check its brokers.".formatted(partition, next));
            }
        }
    }

    private void hand(ConsumerRecord<ByteBuffer, ByteBuffer> message, RecordSink sink) {
        var value = requireNonNullElse(message.value(), ByteBuffer.wrap(new byte[0]));
        @SuppressWarnings("ByteBufferBackingArray") // Its offset is added, and fetches are on the heap.
        var bytes = value.array();
        int from = value.arrayOffset() + value.position();
        int to = from + value.remaining();
        if (addsMetadata) {
            var text = new String(bytes, from, to - from, ISO_8859_1).strip();
            var record = (text.startsWith("{")
                            ? metadata(message) + (text.matches("\\{\\s*}") ? "" : ",") + text.substring(1)
                            : text)
                    .getBytes(ISO_8859_1);
            sink.accept(message.offset(), record, 0, record.length);
        } else {
            sink.accept(message.offset(), bytes, from, to);
        }
    }

    /** The start of an object, with a character for each of its bytes. */
    private String metadata(ConsumerRecord<ByteBuffer, ByteBuffer> message) {
        // A key that is not UTF-8 keeps its bytes, and so makes a bad record.
        var key = message.key() == null
                ? "null"
                : Json.write(ISO_8859_1.decode(message.key()).toString());
        return "{\"_partition\":" + message.partition() + ",\"_offset\":" + message.offset() + ",\"_timestamp\":\""
                + Instant.ofEpochMilli(message.timestamp()) + "\"" + (addsKey ? ",\"_key\":" + key : "");
    }
}
