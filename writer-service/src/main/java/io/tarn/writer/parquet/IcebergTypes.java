package io.tarn.writer.parquet;

import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Vector;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.function.IntSupplier;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Between Tarn's types and Iceberg's. A nested type also needs a {@link ColumnWriter} and a {@link ColumnReader}. */
public final class IcebergTypes {
    private IcebergTypes() {}

    /** @param freshIds numbers nested fields */
    public static Type toIceberg(DataType type, IntSupplier freshIds) {
        return switch (type) {
            case DataType.Primitive _, DataType.Decimal _ -> Types.fromPrimitiveString(type.toString());
            case DataType.ListOf list ->
                Types.ListType.ofOptional(freshIds.getAsInt(), toIceberg(list.element(), freshIds));
            case DataType.StructOf struct ->
                Types.StructType.of(struct.fields().stream()
                        .map(field -> NestedField.optional(
                                freshIds.getAsInt(), field.name(), toIceberg(field.type(), freshIds)))
                        .toList());
            case DataType.MapOf map ->
                Types.MapType.ofOptional(
                        freshIds.getAsInt(),
                        freshIds.getAsInt(),
                        toIceberg(map.key(), freshIds),
                        toIceberg(map.value(), freshIds));
        };
    }

    public static Field field(NestedField column) {
        return new Field(column.name(), fromIceberg(column.type()));
    }

    public static DataType fromIceberg(Type type) {
        return switch (type) {
            case Types.DecimalType decimal -> new DataType.Decimal(decimal.precision(), decimal.scale());
            case Types.ListType list -> new DataType.ListOf(fromIceberg(list.elementType()));
            case Types.StructType struct ->
                new DataType.StructOf(
                        struct.fields().stream().map(IcebergTypes::field).toList());
            case Types.MapType map -> new DataType.MapOf(fromIceberg(map.keyType()), fromIceberg(map.valueType()));
            default -> DataType.Primitive.valueOf(type.toString().toUpperCase(Locale.ROOT));
        };
    }

    /** The wanted type with the old one's nested ids, or null if old values cannot be read as it. */
    public static @Nullable Type promote(Type old, DataType wanted) {
        return switch (wanted) {
            case DataType.Primitive _, DataType.Decimal _ -> {
                var type = Types.fromPrimitiveString(wanted.toString());
                yield TypeUtil.isPromotionAllowed(old, type) ? type : null;
            }
            case DataType.StructOf _, DataType.MapOf _ ->
                old.isNestedType() && fromIceberg(old).equals(wanted) ? old : null;
            case DataType.ListOf list -> {
                var element = old.isListType() ? promote(old.asListType().elementType(), list.element()) : null;
                yield element == null
                        ? null
                        : Types.ListType.ofOptional(old.asListType().elementId(), element);
            }
        };
    }

    /** A value that is not null, in the form that Iceberg's transforms take. */
    public static Object boxed(DataType type, Vector vector, int row) {
        return switch (type) {
            case DataType.Decimal decimal -> decimal.get(vector, row);
            case DataType.Primitive primitive ->
                switch (primitive) {
                    case BOOLEAN -> ((LongVector) vector).get(row) != 0;
                    case INT, DATE -> (int) ((LongVector) vector).get(row);
                    case LONG, TIMESTAMP, TIMESTAMPTZ -> ((LongVector) vector).get(row);
                    case FLOAT -> Float.intBitsToFloat((int) ((LongVector) vector).get(row));
                    case DOUBLE -> Double.longBitsToDouble(((LongVector) vector).get(row));
                    case STRING -> ((BytesVector) vector).text(row);
                    case BINARY -> ByteBuffer.wrap(((BytesVector) vector).copy(row));
                };
            default -> throw new IllegalArgumentException("No transform takes a " + type);
        };
    }
}
