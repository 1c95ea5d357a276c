package io.tarn.writer.table;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.Vector;
import io.tarn.writer.parquet.Selection;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Storage;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.FileIO;

/** Rows in memory, copied into full batches whatever the size of those they came in. A row keeps the number it is given. */
final class RowBuffer {
    private static final int SEGMENT_BITS = 13;
    private static final int SEGMENT_ROWS = 1 << SEGMENT_BITS;
    private static final int FEWEST_SLICE_ROWS = 200_000;

    private final List<Field> fields;
    private final List<Batch> segments = new ArrayList<>();
    private long closedBytes;

    private record Slice(StructLike partition, Supplier<int[]> numbers) {}

    RowBuffer(List<Field> fields) {
        this.fields = fields;
        startSegment(1);
    }

    /** Returns the numbers of the rows. */
    int[] add(Batch batch, Selection selection) {
        var numbers = new int[selection.size()];
        for (int from = selection.from(), to; from < selection.to(); from = to) {
            var segment = segments.getLast();
            if (segment.size() == SEGMENT_ROWS || segment.byteSize() >= Batch.FULL_BYTES) {
                closedBytes += segment.byteSize();
                segment = startSegment(segment.size());
            }
            to = Math.min(selection.to(), from + SEGMENT_ROWS - segment.size());
            for (int index = from, number = end(); index < to; index++) {
                numbers[index - selection.from()] = number++;
            }
            copy(batch, new Selection(selection.rows(), from, to), segment);
        }
        return numbers;
    }

    /** With an allowance for the room that vectors keep spare. */
    long byteSize() {
        return (closedBytes + segments.getLast().byteSize()) * 3 / 2;
    }

    /** Sorts the rows by partition and writes each partition through, so few files are open at once. */
    List<LiveFile> write(Layout layout, BitSet leftOut, FileIO io, Storage storage) {
        var partitioner = new Partitioner(layout);
        var byPartition = sortByPartition(partitioner, leftOut);
        var slices = IntStream.range(0, byPartition.length)
                .boxed()
                .flatMap(number -> slices(partitioner.partition(number), byPartition[number]))
                .toList();
        var files = Parallel.map(slices, slice -> {
            try (var writer = new DataFileWriter(layout, layout.spec(), slice.partition(), io, storage)) {
                forEachSegment(slice.numbers().get(), writer::write);
                return writer.finish();
            }
        });
        return files.stream().flatMap(List::stream).toList();
    }

    /** The number that the next row gets, unless it starts a segment. */
    int end() {
        return ((segments.size() - 1) << SEGMENT_BITS) + segments.getLast().size();
    }

    /** The numbers of the rows from {@code first} on, but for those left out. */
    int[] numbers(int first, BitSet leftOut) {
        var numbers = new int[end() - first];
        int count = 0;
        for (int segment = first >> SEGMENT_BITS; segment < segments.size(); segment++) {
            int end = (segment << SEGMENT_BITS) + segments.get(segment).size();
            for (int number = Math.max(first, segment << SEGMENT_BITS); number < end; number++) {
                if (!leftOut.get(number)) {
                    numbers[count++] = number;
                }
            }
        }
        return Arrays.copyOf(numbers, count);
    }

    /** @param numbers ascending */
    void forEachSegment(int[] numbers, BiConsumer<Batch, Selection> action) {
        var rows = new int[Math.min(numbers.length, SEGMENT_ROWS)];
        for (int index = 0; index < numbers.length; ) {
            int segment = numbers[index] >> SEGMENT_BITS;
            int count = 0;
            while (index < numbers.length && numbers[index] >> SEGMENT_BITS == segment) {
                rows[count++] = numbers[index++] & (SEGMENT_ROWS - 1);
            }
            action.accept(segments.get(segment), new Selection(rows, 0, count));
        }
    }

    /** A large partition is shared out among the cores, since its producer is waiting. */
    private static Stream<Slice> slices(StructLike partition, int[] numbers) {
        int count = Math.clamp(
                numbers.length / FEWEST_SLICE_ROWS, 1, Runtime.getRuntime().availableProcessors());
        int size = Math.ceilDiv(numbers.length, count);
        return IntStream.range(0, count)
                .mapToObj(slice -> new Slice(
                        partition,
                        () -> Arrays.copyOfRange(numbers, slice * size, Math.min(numbers.length, (slice + 1) * size))));
    }

    private int[][] sortByPartition(Partitioner partitioner, BitSet leftOut) {
        var numbers = numbers(0, leftOut);
        var partitions = IntBuffer.allocate(numbers.length);
        forEachSegment(numbers, (segment, selection) -> partitions.put(partitioner.assign(segment, selection)));
        if (partitioner.count() == 1) {
            return new int[][] {numbers};
        }
        var sizes = new int[partitioner.count()];
        for (int partition : partitions.array()) {
            sizes[partition]++;
        }
        var sorted = Arrays.stream(sizes).mapToObj(int[]::new).toArray(int[][]::new);
        for (int index = numbers.length - 1; index >= 0; index--) {
            int partition = partitions.get(index);
            sorted[partition][--sizes[partition]] = numbers[index];
        }
        return sorted;
    }

    private Batch startSegment(int capacity) {
        segments.add(new Batch(
                fields.stream().map(field -> field.type().newVector(capacity)).toList(), null));
        return segments.getLast();
    }

    private void copy(Batch batch, Selection selection, Batch segment) {
        var unmapped = segment.unmapped();
        if (batch.unmapped() != null) {
            if (unmapped == null) {
                unmapped = new BytesVector(0);
                segments.set(segments.size() - 1, new Batch(segment.columns(), unmapped));
            }
            padWithNulls(unmapped, segment.size());
            selection.copy(batch.unmapped(), unmapped);
        }
        for (int column = 0; column < fields.size(); column++) {
            selection.copy(batch.column(column), segment.column(column));
        }
        if (unmapped != null) {
            padWithNulls(unmapped, segment.size());
        }
    }

    private static void padWithNulls(Vector vector, int size) {
        while (vector.size() < size) {
            vector.appendNull();
        }
    }
}
