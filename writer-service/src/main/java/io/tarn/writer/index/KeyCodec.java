package io.tarn.writer.index;

import com.dynatrace.hash4j.hashing.Hashing;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.RowHasher;
import io.tarn.common.stream.Folding;
import io.tarn.writer.parquet.IcebergTypes;
import io.tarn.writer.parquet.Selection;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Turns the values of some columns into keys: a lone integer as it is, anything else by its hash. */
public final class KeyCodec {
    private final List<NestedField> columns;
    private final Map<String, Folding> foldings;
    private final List<Field> fields;
    private final boolean exact;
    private final String signature;

    /** @param foldings by the name of a text column */
    public KeyCodec(List<NestedField> columns, Map<String, Folding> foldings) {
        this.columns = columns;
        this.foldings = foldings;
        fields = columns.stream().map(IcebergTypes::field).toList();
        exact = fields.size() == 1
                && (fields.getFirst().type() == DataType.Primitive.INT
                        || fields.getFirst().type() == DataType.Primitive.LONG);
        var description = new StringBuilder();
        for (NestedField column : columns) {
            var folding = foldings.get(column.name());
            description
                    .append(column.fieldId())
                    .append(':')
                    .append(exact ? "" : column.type())
                    .append(':');
            description.append(folding == null ? "" : folding.collation()).append(';');
        }
        signature = Long.toHexString(Hashing.komihash5_0().hashCharsToLong(description));
    }

    public List<NestedField> columns() {
        return columns;
    }

    /** Equal for two codecs if they give the rows of a file the same keys. */
    public String signature() {
        return signature;
    }

    /** @param batch has just this codec's columns, in its order */
    public void encode(Batch batch, Selection selection, Keys into) {
        var rows = selection.rows();
        if (exact) {
            var values = (LongVector) batch.column(0);
            for (int index = selection.from(); index < selection.to(); index++) {
                long value = values.get(rows[index]);
                if (value == 0 && values.isNull(rows[index])) {
                    into.add(Long.MIN_VALUE, 1);
                } else {
                    into.add(value, 0);
                }
            }
            return;
        }
        var folded = foldings.isEmpty() ? batch : fold(batch, selection);
        var hasher = new RowHasher(fields, fields.stream().map(Field::name).toList());
        for (int index = selection.from(); index < selection.to(); index++) {
            var hash = hasher.hash(folded, foldings.isEmpty() ? rows[index] : index - selection.from());
            into.add(hash.getMostSignificantBits(), hash.getLeastSignificantBits());
        }
    }

    /** False if the file's bounds show that it has none of the sorted keys. */
    public boolean mayBeIn(DataFile file, Keys sorted) {
        if (!exact || sorted.high(0) == Long.MIN_VALUE || file.lowerBounds() == null || file.upperBounds() == null) {
            return true;
        }
        var lower = file.lowerBounds().get(columns.getFirst().fieldId());
        var upper = file.upperBounds().get(columns.getFirst().fieldId());
        if (lower == null || upper == null) {
            return true;
        }
        int found = Arrays.binarySearch(sorted.high, 0, sorted.size(), bound(lower));
        return found >= 0 || (-found - 1 < sorted.size() && sorted.high(-found - 1) <= bound(upper));
    }

    private static long bound(ByteBuffer bytes) {
        return Conversions.<Long>fromByteBuffer(Types.LongType.get(), bytes);
    }

    /** The selected rows only. */
    private Batch fold(Batch batch, Selection selection) {
        var folded = new BatchBuilder(fields, selection.size());
        for (int index = selection.from(); index < selection.to(); index++) {
            int row = selection.rows()[index];
            for (int column = 0; column < fields.size(); column++) {
                var name = fields.get(column).name();
                var folding = foldings.get(name);
                if (folding != null && batch.column(column) instanceof BytesVector text && !text.isNull(row)) {
                    ((BytesVector) folded.column(column)).append(folding.fold(text.text(row)));
                } else {
                    folded.appendFrom(column, batch, column, name, row);
                }
            }
            folded.endRow();
        }
        return folded.build();
    }
}
