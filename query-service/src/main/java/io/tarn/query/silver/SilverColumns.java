package io.tarn.query.silver;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableShape;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.clickhouse.RowBinary;
import io.tarn.query.layer.Column;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;

/** The columns of a silver layer, as its query gives them and as the lake stores them. */
final class SilverColumns {
    private static final Duration USUAL_RETENTION = Duration.ofDays(7);

    private final List<Column> columns;
    private final Conversion[] conversions;
    private final TableShape shape;

    SilverColumns(Layer layer, Inputs inputs, ClickHouse clickHouse) {
        columns = Column.describe(clickHouse, layer, inputs);
        var binary = inputs.columns()
                .filter(column -> column.type().typeId() == TypeID.BINARY)
                .map(NestedField::name)
                .collect(toSet());
        var tokens = layer.query().tokens();
        boolean fullUnsigned = IntStream.range(0, tokens.size())
                .anyMatch(index -> tokens.get(index).text().contains("UInt64")
                        || (tokens.isCall(index)
                                && tokens.get(index).text().matches(".*(Hash|MD5|Fingerprint|xxh3|rand64).*")));
        var nulls = inputs.hiddenNulls();
        conversions = columns.stream()
                .map(column -> Conversions.of(
                        column, binary.contains(column.name()), fullUnsigned, nulls.isVector(column.name())))
                .toArray(Conversion[]::new);
        var fields = IntStream.range(0, conversions.length)
                .mapToObj(index -> new Field(columns.get(index).name(), conversions[index].type()))
                .toList();
        var spec = layer.spec();
        shape = new TableShape(
                fields,
                spec.key(),
                spec.partition(),
                spec.retention() == null ? USUAL_RETENTION : spec.retention().duration());
        spec.partition().check(spec.table(), fields);
        spec.key().forEach(name -> checkKeyColumn(layer, name));
    }

    boolean hasOneIntegerKey() {
        var key = shape.fields().stream()
                .filter(field -> shape.key().contains(field.name()))
                .map(Field::type)
                .toList();
        return key.equals(List.of(DataType.Primitive.INT)) || key.equals(List.of(DataType.Primitive.LONG));
    }

    TableShape shape() {
        return shape;
    }

    String declarations() {
        return columns.stream().map(Column::declaration).collect(joining(", "));
    }

    /** The select list whose RowBinary {@link #read} reads. */
    String sent() {
        return IntStream.range(0, conversions.length)
                .mapToObj(index -> "CAST(%s, %s)"
                        .formatted(Quote.name(columns.get(index).name()), Quote.text(conversions[index].sentAs())))
                .collect(joining(", "));
    }

    /** Reads rows until the batch is full or {@code beforeRow} says there are no more. */
    Batch read(RowBinary source, BooleanSupplier beforeRow) {
        var batch = new BatchBuilder(shape.fields(), Batch.FULL_ROWS / 8);
        long start = source.consumed();
        while (batch.size() < Batch.FULL_ROWS
                && source.consumed() - start < Batch.FULL_BYTES
                && beforeRow.getAsBoolean()) {
            for (int column = 0; column < conversions.length; column++) {
                conversions[column].reader().read(source, batch.column(column));
            }
            batch.endRow();
        }

        return batch.build();
    }

    private void checkKeyColumn(Layer layer, String name) {
        int index = shape.names().indexOf(name);
        if (index < 0 || shape.key().indexOf(name) != shape.key().lastIndexOf(name)) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "the key of layer '%s' cannot have '%s'. Name each of %s at most once."
                            .formatted(layer.name(), name, shape.names()));
        }
        var type = conversions[index].type();
        if (type.isNested()) {
            throw TarnException.invalid("the key column '%s' of layer '%s' is a %s. Choose plain columns."
                    .formatted(name, layer.name(), type));
        }
    }
}
