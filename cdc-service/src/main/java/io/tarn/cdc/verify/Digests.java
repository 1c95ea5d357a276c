package io.tarn.cdc.verify;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A 64-bit hash of some columns for each row of a batch, worked out a column at a time. */
final class Digests {
    private static final Hasher64 HASHER = Hashing.komihash5_0();
    private static final long NULL = 0x9E37_79B9_7F4A_7C15L;

    private Digests() {}

    static long[] of(Batch batch, List<Field> fields, List<String> names) {
        var digests = new long[batch.size()];
        for (int column = 0; column < fields.size(); column++) {
            var name = fields.get(column).name();
            if (names.contains(name)) {
                var values = batch.column(column);
                for (int row = 0; row < digests.length; row++) {
                    digests[row] = values.isNull(row)
                            ? HASHER.hashLongLongLongToLong(
                                    digests[row],
                                    NULL,
                                    batch.unmapped() == null
                                            ? 0
                                            : hash(batch.unmappedValues(row).get(name)))
                            : HASHER.hashLongLongToLong(digests[row], hash(values, row));
                }
            }
        }
        return digests;
    }

    private static long hash(@Nullable String unmapped) {
        return unmapped == null ? 0 : HASHER.hashCharsToLong(unmapped);
    }

    private static long hash(Vector values, int row) {
        if (values instanceof LongVector longs) {
            return longs.get(row);
        }
        if (values instanceof BytesVector bytes) {
            return HASHER.hashBytesToLong(bytes.bytes(), bytes.start(row), bytes.length(row));
        }
        var lists = (ListVector) values;
        long digest = 0;
        for (int element = lists.start(row); element < lists.end(row); element++) {
            digest = HASHER.hashLongLongToLong(digest, hash(lists.elements(), element));
        }
        return digest;
    }
}
