package io.tarn.common.batch;

import com.dynatrace.hash4j.hashing.HashStream128;
import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;

/** Gives equal 128-bit hashes to rows that hold the same bytes in the chosen columns. Not thread-safe. */
public final class RowHasher {
    private static final byte NULL = 0;
    private static final byte VALUE = 1;
    private static final byte UNMAPPED = 2;

    private final HashStream128 stream = Hashing.xxh3_128().hashStream();
    private final int[] columns;
    private final List<String> names;

    /**
     * @param fields the columns of the batches to come
     * @param names those to hash
     */
    public RowHasher(List<Field> fields, List<String> names) {
        var all = fields.stream().map(Field::name).toList();
        this.columns = names.stream().mapToInt(all::indexOf).toArray();
        this.names = names;
    }

    public HashValue128 hash(Batch batch, int row) {
        stream.reset();
        for (int index = 0; index < columns.length; index++) {
            var column = batch.column(columns[index]);
            // Dates that do not exist are all null in their column, yet they are different keys.
            var text = column.isNull(row) ? batch.unmappedValues(row).get(names.get(index)) : null;
            if (text == null) {
                put(column, row);
            } else {
                stream.putByte(UNMAPPED).putString(text);
            }
        }
        return stream.get();
    }

    private void put(Vector column, int row) {
        if (column.isNull(row)) {
            stream.putByte(NULL);
            return;
        }
        stream.putByte(VALUE);
        switch (column) {
            case LongVector longs -> stream.putLong(longs.get(row));
            case BytesVector bytes ->
                stream.putInt(bytes.length(row)).putBytes(bytes.bytes(), bytes.start(row), bytes.length(row));
            case StructVector structs -> structs.fields().forEach(field -> put(field, row));
            case ListVector lists -> {
                stream.putInt(lists.end(row) - lists.start(row));
                for (int element = lists.start(row); element < lists.end(row); element++) {
                    put(lists.elements(), element);
                }
            }
        }
    }
}
