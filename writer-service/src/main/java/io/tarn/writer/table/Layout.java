package io.tarn.writer.table;

import static java.util.Objects.requireNonNull;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableShape;
import io.tarn.writer.index.KeyCodec;
import io.tarn.writer.parquet.IcebergTypes;
import io.tarn.writer.parquet.ParquetWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** A table's shape with Iceberg's field ids, and the place of its files. */
public final class Layout {
    private final String location;
    private final TableShape shape;
    private final Schema schema;
    // These cost time that opening a session on many tables should not take. Racing threads make equal ones.
    private volatile @Nullable PartitionSpec spec;
    private volatile ParquetWriter.@Nullable FileSchema fileSchema;
    private volatile @Nullable KeyCodec key;

    /** @param schema the shape's fields in order, then perhaps {@link Unmapped#COLUMN} */
    public Layout(String location, TableShape shape, Schema schema) {
        this.location = location;
        this.shape = shape;
        this.schema = schema;
    }

    /**
     * @param predecessors by column name, the field whose id a column keeps if its type allows
     * @param unmapped the field that is {@link Unmapped#COLUMN}, if there is to be one
     */
    public static Layout of(
            String location,
            TableShape shape,
            Function<String, @Nullable NestedField> predecessors,
            @Nullable NestedField unmapped,
            IntSupplier freshIds) {
        var columns = new ArrayList<NestedField>();
        for (Field field : shape.fields()) {
            var old = predecessors.apply(field.name());
            var promoted = old == null ? null : IcebergTypes.promote(old.type(), field.type());
            columns.add(
                    old == null || promoted == null
                            ? NestedField.optional(
                                    freshIds.getAsInt(), field.name(), IcebergTypes.toIceberg(field.type(), freshIds))
                            : NestedField.optional(old.fieldId(), field.name(), promoted, old.doc()));
        }
        if (unmapped != null) {
            columns.add(unmapped);
        }
        return new Layout(location, shape, new Schema(columns));
    }

    /** Null unless the table has all the shape's columns, with types that fit. */
    public static @Nullable Layout over(TableMetadata table, TableShape shape) {
        var ids = new AtomicInteger(table.lastColumnId());
        var layout = of(
                table.location(),
                shape,
                table.schema().asStruct()::field,
                unmappedIn(table.schema()),
                ids::incrementAndGet);
        return ids.get() == table.lastColumnId() ? layout : null;
    }

    /** Enough to rewrite the files of a table that no producer has declared. It has no key, so it makes no indexes. */
    public static Layout asStored(TableMetadata table) {
        var schema = table.schema();
        var parts = table.spec().fields().stream()
                .map(field -> new Partitioning.Part(
                        schema.findColumnName(field.sourceId()),
                        field.transform().toString()))
                .toList();
        var shape = new TableShape(fieldsOf(schema), List.of(), new Partitioning(parts), Duration.ZERO);
        return requireNonNull(over(table, shape));
    }

    /** All but {@link Unmapped#COLUMN}. */
    public static List<Field> fieldsOf(Schema schema) {
        return schema.columns().stream()
                .filter(column -> !column.name().equals(Unmapped.COLUMN))
                .map(IcebergTypes::field)
                .toList();
    }

    public static @Nullable NestedField unmappedIn(Schema schema) {
        return schema.asStruct().field(Unmapped.COLUMN);
    }

    public static String dataFolder(String location) {
        return location + "/data";
    }

    public Layout altered(TableShape next, Map<String, String> formerNames, IntSupplier freshIds) {
        var kept = new HashMap<String, NestedField>();
        formerNames.forEach((name, former) -> kept.put(name, column(schema, former)));
        for (Field field : next.fields()) {
            var old = kept.get(field.name());
            if (old != null && IcebergTypes.promote(old.type(), field.type()) == null) {
                throw TarnException.invalid("column '%s' cannot change from %s to %s in place. Load the table again."
                        .formatted(field.name(), old.type(), field.type()));
            }
        }
        return of(location, next, kept::get, unmappedIn(schema), freshIds);
    }

    /** This layout if it can hold the batch, else one with {@link Unmapped#COLUMN}. */
    public Layout fitting(Batch batch, IntSupplier freshIds) {
        if (batch.columns().size() != shape.fields().size()) {
            throw TarnException.invalid("a batch has %d columns, and its table has %s."
                    .formatted(batch.columns().size(), shape.names()));
        }
        if (batch.unmapped() == null || hasUnmapped()) {
            return this;
        }
        var columns = new ArrayList<>(schema.columns());
        columns.add(NestedField.optional(freshIds.getAsInt(), Unmapped.COLUMN, Types.StringType.get()));
        return new Layout(location, shape, new Schema(columns));
    }

    public String location() {
        return location;
    }

    public TableShape shape() {
        return shape;
    }

    public Schema schema() {
        return schema;
    }

    /** Its ids are its own. A commit swaps it for the table's spec with the same transforms. */
    public PartitionSpec spec() {
        var known = spec;
        if (known == null) {
            known = Specs.of(schema, shape.partitioning());
            spec = known;
        }
        return known;
    }

    boolean hasUnmapped() {
        return schema.columns().size() > shape.fields().size();
    }

    boolean hasKey() {
        return !shape.key().isEmpty();
    }

    KeyCodec key() {
        var known = key;
        if (known == null) {
            known = new KeyCodec(columns(shape.key()), Map.of());
            key = known;
        }
        return known;
    }

    /** The ids of the columns whose bounds help to find a key. */
    public Set<Integer> boundsWorthKeeping() {
        return shape.key().size() == 1 ? Set.of(key().columns().getFirst().fieldId()) : Set.of();
    }

    ParquetWriter.FileSchema fileSchema() {
        var known = fileSchema;
        if (known == null) {
            known = ParquetWriter.schemaFor(schema);
            fileSchema = known;
        }
        return known;
    }

    /** All but {@link Unmapped#COLUMN}. */
    List<NestedField> columns() {
        return schema.columns().subList(0, shape.fields().size());
    }

    List<NestedField> columns(List<String> names) {
        return names.stream().map(name -> column(schema, name)).toList();
    }

    /** Picks some columns from whole rows. */
    UnaryOperator<Batch> projection(List<NestedField> columns) {
        var all = schema.columns().stream().map(NestedField::fieldId).toList();
        var positions =
                columns.stream().map(column -> all.indexOf(column.fieldId())).toList();
        return batch -> new Batch(positions.stream().map(batch::column).toList(), batch.unmapped());
    }

    String newFile(String suffix) {
        return dataFolder(location) + "/" + UUID.randomUUID() + suffix;
    }

    static NestedField column(Schema schema, String name) {
        var column = schema.asStruct().field(name);
        if (column == null) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "the table has no column '%s'. Choose from %s."
                            .formatted(
                                    name,
                                    schema.columns().stream()
                                            .map(NestedField::name)
                                            .toList()));
        }
        return column;
    }
}
