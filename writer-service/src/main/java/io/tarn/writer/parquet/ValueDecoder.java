package io.tarn.writer.parquet;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Decodes the values of a page, nulls aside, and promotes them to the wanted type. */
final class ValueDecoder {
    private final ColumnDescriptor column;
    private final PrimitiveTypeName physical;
    private final DataType type;

    ValueDecoder(ColumnDescriptor column, DataType type) {
        this.column = column;
        this.type = type;
        physical = column.getPrimitiveType().getPrimitiveTypeName();
    }

    Vector decode(Encoding encoding, ByteBuffer bytes, int count) throws IOException {
        if (physical == PrimitiveTypeName.INT96) {
            throw new IOException("Iceberg does not allow INT96 timestamps");
        }
        var plain = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
        if (encoding != Encoding.PLAIN || physical == PrimitiveTypeName.BOOLEAN) {
            return promote(oneByOne(encoding, plain, count));
        }
        return promote(holdsBytes() ? plainBytes(plain, count) : plainNumbers(plain, count));
    }

    private Vector plainNumbers(ByteBuffer bytes, int count) {
        var values = new LongVector(count);
        boolean narrow = physical == PrimitiveTypeName.INT32 || physical == PrimitiveTypeName.FLOAT;
        for (int index = 0; index < count; index++) {
            values.append(narrow ? bytes.getInt(index * Integer.BYTES) : bytes.getLong(index * Long.BYTES));
        }
        return values;
    }

    private Vector plainBytes(ByteBuffer bytes, int count) {
        var values = new BytesVector(count);
        int fixedLength = column.getPrimitiveType().getTypeLength();
        for (int index = 0; index < count; index++) {
            int length = physical == PrimitiveTypeName.BINARY ? bytes.getInt() : fixedLength;
            values.append(bytes.array(), bytes.arrayOffset() + bytes.position(), length);
            bytes.position(bytes.position() + length);
        }
        return values;
    }

    private Vector oneByOne(Encoding encoding, ByteBuffer bytes, int count) throws IOException {
        var reader = encoding.getValuesReader(column, ValuesType.VALUES);
        reader.initFromPage(count, ByteBufferInputStream.wrap(bytes));
        if (holdsBytes()) {
            var values = new BytesVector(count);
            for (int index = 0; index < count; index++) {
                values.append(reader.readBytes().getBytesUnsafe());
            }
            return values;
        }
        var values = new LongVector(count);
        for (int index = 0; index < count; index++) {
            values.append(
                    switch (physical) {
                        case BOOLEAN -> reader.readBoolean() ? 1 : 0;
                        case INT32 -> reader.readInteger();
                        case FLOAT -> Float.floatToRawIntBits(reader.readFloat());
                        case DOUBLE -> Double.doubleToRawLongBits(reader.readDouble());
                        default -> reader.readLong();
                    });
        }
        return values;
    }

    private Vector promote(Vector stored) {
        if (type instanceof DataType.Decimal decimal && (decimal.isWide() || holdsBytes())) {
            return toDecimals(stored, decimal);
        }
        if (type == DataType.Primitive.DOUBLE && physical == PrimitiveTypeName.FLOAT) {
            var doubles = new LongVector(stored.size());
            for (int row = 0; row < stored.size(); row++) {
                doubles.append(Double.doubleToRawLongBits(Float.intBitsToFloat((int) ((LongVector) stored).get(row))));
            }
            return doubles;
        }
        return stored;
    }

    private static Vector toDecimals(Vector stored, DataType.Decimal type) {
        var decimals = type.newVector(stored.size());
        var wide = ByteBuffer.allocate(DataType.Decimal.WIDE_BYTES);
        for (int row = 0; row < stored.size(); row++) {
            if (stored instanceof BytesVector bytes) {
                long sign = bytes.bytes()[bytes.start(row)] < 0 ? -1 : 0;
                int length = Math.min(bytes.length(row), wide.capacity());
                wide.putLong(0, sign).putLong(Long.BYTES, sign);
                wide.put(
                        wide.capacity() - length, bytes.bytes(), bytes.start(row) + bytes.length(row) - length, length);
            } else {
                long value = ((LongVector) stored).get(row);
                wide.putLong(0, value < 0 ? -1 : 0).putLong(Long.BYTES, value);
            }
            if (decimals instanceof BytesVector bytes) {
                bytes.append(wide.array());
            } else {
                ((LongVector) decimals).append(wide.getLong(Long.BYTES));
            }
        }
        return decimals;
    }

    private boolean holdsBytes() {
        return physical == PrimitiveTypeName.BINARY || physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    }
}
