package io.tarn.writer.parquet;

import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Optional;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The values, nulls aside, of the page that a column is filling. */
abstract sealed class PageValues permits NumberValues, ByteValues {

    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int FEWEST_FOR_DICTIONARY = 64;
    private static final int MOST_ENTRIES = 1024;
    private static final int REPEATS_WANTED = 4;

    final PrimitiveType type;
    final int fullBytes;
    int count;

    private final SmallInts ids = new SmallInts();
    private Dictionary dictionary = Dictionary.UNDECIDED;
    private int entriesUsed;

    private enum Dictionary {
        UNDECIDED,
        OPEN,
        GIVEN_UP
    }

    record Encoded(Encoding encoding, BytesInput bytes) {}

    PageValues(PrimitiveType type, int fullBytes) {
        this.type = type;
        this.fullBytes = fullBytes;
    }

    static PageValues of(PrimitiveType type, int fullBytes) {
        return switch (type.getPrimitiveTypeName()) {
            case BINARY, FIXED_LEN_BYTE_ARRAY -> new ByteValues(type, fullBytes);
            default -> new NumberValues(type, fullBytes);
        };
    }

    /** Takes at least one row, adds those that are not null, and returns where it stopped: before {@code to} if the page is full. */
    abstract int add(Vector vector, int[] rows, int from, int to);

    abstract boolean isFull();

    abstract long heldBytes();

    abstract void addBoundsTo(Statistics<?> statistics);

    /** What Parquet's statistics cannot tell Iceberg. */
    abstract Optional<FieldMetrics<?>> metrics(long values, long nulls);

    abstract void clear();

    abstract BytesInput plain();

    abstract void startDictionary(int mostEntries);

    /** Returns the dictionary's size, or -1 if it has no room for the page's values. */
    abstract int lookUp(SmallInts into);

    abstract BytesInput plainDictionary(int entries);

    /** A column chunk keeps to its dictionary until a page has too many new values. */
    final Encoded encode() {
        if (dictionary == Dictionary.UNDECIDED && count >= FEWEST_FOR_DICTIONARY && allowsDictionary()) {
            startDictionary(Math.min(MOST_ENTRIES, count / REPEATS_WANTED));
            dictionary = Dictionary.OPEN;
        }
        ids.clear();
        int entries = dictionary == Dictionary.OPEN && count > 0 ? lookUp(ids) : -1;
        if (entries < 0) {
            dictionary = Dictionary.GIVEN_UP;
            return new Encoded(Encoding.PLAIN, plain());
        }
        entriesUsed = entries;
        int width = Math.max(1, BytesUtils.getWidthFromMaxInt(entries - 1));
        return new Encoded(
                Encoding.RLE_DICTIONARY,
                BytesInput.concat(BytesInput.from(new byte[] {(byte) width}), ids.encode(width)));
    }

    final void endChunk(PageWriter pages) throws IOException {
        if (entriesUsed > 0) {
            pages.writeDictionaryPage(new DictionaryPage(plainDictionary(entriesUsed), entriesUsed, Encoding.PLAIN));
        }
        entriesUsed = 0;
        dictionary = Dictionary.UNDECIDED;
    }

    private boolean allowsDictionary() {
        var physical = type.getPrimitiveTypeName();
        return physical != PrimitiveTypeName.BOOLEAN && physical != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    }
}
