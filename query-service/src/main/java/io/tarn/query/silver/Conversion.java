package io.tarn.query.silver;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Vector;
import io.tarn.query.clickhouse.RowBinary;

/**
 * How values of one ClickHouse type get into the lake.
 *
 * @param sentAs the type that ClickHouse casts them to first; mostly their own
 */
record Conversion(DataType type, String sentAs, Reader reader) {
    interface Reader {
        void read(RowBinary source, Vector target);
    }
}
