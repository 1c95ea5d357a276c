package io.tarn.cdc.type;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A column's type in MySQL: what it becomes in the lake, and how its values are read. Each prints as it is declared. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = IntegerType.class, name = "integer"),
    @JsonSubTypes.Type(value = DecimalType.class, name = "decimal"),
    @JsonSubTypes.Type(value = FloatingType.class, name = "floating"),
    @JsonSubTypes.Type(value = BitType.class, name = "bit"),
    @JsonSubTypes.Type(value = YearType.class, name = "year"),
    @JsonSubTypes.Type(value = DateType.class, name = "date"),
    @JsonSubTypes.Type(value = DateTimeType.class, name = "datetime"),
    @JsonSubTypes.Type(value = TimestampType.class, name = "timestamp"),
    @JsonSubTypes.Type(value = TimeType.class, name = "time"),
    @JsonSubTypes.Type(value = TextType.class, name = "text"),
    @JsonSubTypes.Type(value = BinaryType.class, name = "binary"),
    @JsonSubTypes.Type(value = EnumType.class, name = "enum"),
    @JsonSubTypes.Type(value = SetType.class, name = "set"),
    @JsonSubTypes.Type(value = JsonType.class, name = "json"),
    @JsonSubTypes.Type(value = SpatialType.class, name = "spatial"),
    @JsonSubTypes.Type(value = VectorType.class, name = "vector"),
    @JsonSubTypes.Type(value = UuidType.class, name = "uuid"),
    @JsonSubTypes.Type(value = InetType.class, name = "inet")
})
public sealed interface MysqlType
        permits IntegerType,
                DecimalType,
                FloatingType,
                BitType,
                YearType,
                DateType,
                DateTimeType,
                TimestampType,
                TimeType,
                TextType,
                BinaryType,
                LabelledType,
                JsonType,
                SpatialType,
                VectorType,
                UuidType,
                InetType {
    DataType lakeType();

    /**
     * Reads the column from a binary-protocol result, in a session with {@code character_set_results=binary},
     * {@code time_zone='+00:00'} and an empty {@code sql_mode}.
     */
    ValueReader resultReader(CharacterSets sets);

    default String selectExpression(String quotedColumn) {
        return quotedColumn;
    }

    /** @throws UndecodableException if the logged type is not this one */
    BinlogReader binlogReader(LoggedType logged, CharacterSets sets);

    default boolean isInteger() {
        return false;
    }

    /** Of CHAR, VARCHAR and TEXT. */
    default @Nullable Collation collation() {
        return null;
    }

    /** Appends the value that MySQL stores for a literal. If that is not certain, appends nothing and says false. */
    default boolean appendLiteral(String literal, BatchBuilder out, int column) {
        return false;
    }

    /**
     * Whether an ALTER from the former type to this one is sure to leave every value in the lake as it is, up to a
     * promotion that Iceberg allows. The text of an unmapped value may still change.
     *
     * @param strict whether the ALTER fails on a value that does not fit
     */
    default boolean keepsValuesOf(MysqlType former, boolean strict) {
        return equals(former);
    }

    /** Whether a value that was kept also gives the results it gave before in every expression. */
    default boolean computesLike(MysqlType former) {
        return equals(former);
    }

    /** The same type with another collation, as CONVERT TO CHARACTER SET makes it; empty if that is not certain. */
    default Optional<MysqlType> convertedTo(Collation collation) {
        return Optional.of(this);
    }

    /** Whether MySQL fills short values up to the declared length. */
    default boolean isPadded() {
        return false;
    }
}
