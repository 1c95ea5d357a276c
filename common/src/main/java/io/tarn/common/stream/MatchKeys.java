package io.tarn.common.stream;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.RowHasher;
import io.tarn.common.bus.Nothing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Gives each row a value that is equal where a {@link Lookup} would match the rows. Not thread-safe. */
public final class MatchKeys {
    private final RowHasher plain;
    private final List<Folded> folded = new ArrayList<>();

    private record Folded(int column, Folding folding) {}

    /** @param fields the columns of the batches to come */
    public MatchKeys(List<Lookup.Column> match, List<Field> fields) {
        var names = fields.stream().map(Field::name).toList();
        var others = new ArrayList<String>();
        for (var column : match) {
            if (column.folding() == null) {
                others.add(column.name());
            } else {
                folded.add(new Folded(names.indexOf(column.name()), column.folding()));
            }
        }
        plain = new RowHasher(fields, others);
    }

    public Object of(Batch batch, int row) {
        var hash = plain.hash(batch, row);
        if (folded.isEmpty()) {
            return hash;
        }
        var key = new ArrayList<Object>(List.of(hash));
        for (var text : folded) {
            var values = (BytesVector) batch.column(text.column());
            key.add(
                    values.isNull(row)
                            ? Nothing.NOTHING
                            : ByteBuffer.wrap(text.folding().fold(values.text(row))));
        }
        return key;
    }
}
