package io.tarn.cdc.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.table.ForeignKeys.Link;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Target;
import io.tarn.cdc.table.ValueText;
import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.MysqlType;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.stream.Folding;
import io.tarn.common.stream.Lookup;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds, in the lake, the rows that refer to some parent rows through one foreign key. */
final class Children {
    private final Outbox outbox;
    private final Collations collations;
    private final Target target;
    private final Projection projection;
    private final List<Column> columns;

    Children(Outbox outbox, Collations collations, Link link, Target target, Projection projection) {
        this.outbox = outbox;
        this.collations = collations;
        this.target = target;
        this.projection = projection;
        columns = link.key().columns().stream()
                .map(name -> link.child().columns().get(link.child().indexOf(name)))
                .toList();
    }

    /** Not if a referring column is left out, or is text whose spelling a hash has hidden, or is an ENUM with other labels than its parent's. */
    boolean canBeFound(List<Field> referenced, TableDefinition parent) {
        return IntStream.range(0, columns.size()).allMatch(index -> {
            var column = columns.get(index);
            var type = column.type().lakeType();
            return type.equals(referenced.get(index).type())
                    && (type == DataType.Primitive.STRING
                            ? projection.isPlain(column.name())
                                    && (column.type().collation() != null
                                            || column.type().equals(typeOf(parent, referenced.get(index))))
                            : projection.names().contains(column.name()));
        });
    }

    /** Between a CHAR and a VARCHAR, the padding that a copied value gets does not show in the parent's row. */
    boolean arePaddedAs(List<Field> referenced, TableDefinition parent) {
        return IntStream.range(0, columns.size())
                .allMatch(index -> columns.get(index).type().isPadded()
                        == typeOf(parent, referenced.get(index)).isPadded());
    }

    private static MysqlType typeOf(TableDefinition table, Field column) {
        return table.columns().get(table.indexOf(column.name())).type();
    }

    /** The parents' values as the lake holds them in the referring columns. */
    Batch asReferences(List<Field> referenced, Batch parents) {
        var names = columns.stream().map(Column::name).toList();
        var out = new BatchBuilder(
                names.stream()
                        .map(name -> projection.fields().get(projection.names().indexOf(name)))
                        .toList(),
                parents.size());
        for (int row = 0; row < parents.size(); row++) {
            for (int column = 0; column < names.size(); column++) {
                projection.append(
                        projection.names().indexOf(names.get(column)),
                        parents,
                        column,
                        referenced.get(column),
                        row,
                        out,
                        column);
            }
            out.endRow();
        }
        return out.build();
    }

    /** @param wanted must include the referring columns; the rows have all of the lake's columns, and null in the others */
    void find(Batch references, List<String> wanted, Consumer<Batch> rows) {
        var match = columns.stream()
                .map(column -> new Lookup.Column(column.name(), folding(column)))
                .toList();
        boolean byText = match.stream().anyMatch(column -> column.folding() != null);
        var byFolding = new HashMap<List<ByteBuffer>, List<List<String>>>();
        for (int row = 0; byText && row < references.size(); row++) {
            var reference =
                    reference(references, columns.stream().map(Column::name).toList(), row);
            byFolding.computeIfAbsent(fold(reference), _ -> new ArrayList<>()).add(reference);
        }
        outbox.find(new Lookup(target.id(), match, references, wanted), candidates -> {
            var answers = new HashMap<List<String>, Boolean>();
            var out = new BatchBuilder(projection.fields(), candidates.size());
            for (int row = 0; row < candidates.size(); row++) {
                if (!byText
                        || answers.computeIfAbsent(
                                reference(candidates, wanted, row),
                                found -> byFolding.getOrDefault(fold(found), List.of()).stream()
                                        .anyMatch(sought -> areEqual(sought, found)))) {
                    appendWhole(candidates, wanted, row, out);
                }
            }
            if (out.size() > 0) {
                rows.accept(out.build());
            }
        });
    }

    private void appendWhole(Batch found, List<String> wanted, int row, BatchBuilder out) {
        for (int column = 0; column < projection.names().size(); column++) {
            var name = projection.names().get(column);
            int index = wanted.indexOf(name);
            if (index < 0) {
                out.column(column).appendNull();
            } else {
                out.appendFrom(column, found, index, name, row);
            }
        }
        out.endRow();
    }

    private List<String> reference(Batch batch, List<String> names, int row) {
        return columns.stream()
                .map(column -> projection.fields().get(projection.names().indexOf(column.name())))
                .map(field -> requireNonNull(ValueText.of(field, batch, names.indexOf(field.name()), row)))
                .toList();
    }

    private List<ByteBuffer> fold(List<String> reference) {
        return IntStream.range(0, columns.size())
                .mapToObj(column -> {
                    var folding = folding(columns.get(column));
                    return ByteBuffer.wrap(
                            folding == null
                                    ? reference.get(column).getBytes(UTF_8)
                                    : folding.fold(reference.get(column)));
                })
                .toList();
    }

    private boolean areEqual(List<String> one, List<String> other) {
        return IntStream.range(0, columns.size()).allMatch(column -> {
            Collation collation = columns.get(column).type().collation();
            return collation == null || collations.areEqual(collation, one.get(column), other.get(column));
        });
    }

    private @Nullable Folding folding(Column column) {
        var collation = column.type().collation();
        return collation == null ? null : collations.folding(collation);
    }
}
