package io.tarn.cdc.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.table.ForeignKeys.Link;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.cdc.table.ValueText;
import io.tarn.cdc.type.Collation;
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
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds, in one lake table, the rows that refer to some parent rows through one foreign key. */
final class Children {
    private final Lookups lookups;
    private final Collations collations;
    private final Link link;
    private final Target target;
    private final Projection projection;
    private final List<Column> columns;
    private final List<Field> references;
    private final int[] referring;
    private final Search toDelete;
    private final Search toUpdate;
    private final boolean byText;
    private final boolean paddedAsParent;

    private Children(Lane.Job job, Link link, Target target, List<Column> columns, List<Column> referenced) {
        lookups = job.outbox().lookups();
        collations = job.collations();
        this.link = link;
        this.target = target;
        this.columns = columns;
        projection = job.tables().projection(target);
        var match = columns.stream()
                .map(column -> new Lookup.Column(column.name(), folding(column)))
                .toList();
        toDelete = new Search(target.id(), projection, match, neededToDelete(job.tables()), true);
        toUpdate = new Search(target.id(), projection, match, projection.names(), false);
        references = toUpdate.matchedFields();
        referring = references.stream().mapToInt(projection.fields()::indexOf).toArray();
        byText = match.stream().anyMatch(column -> column.folding() != null);
        paddedAsParent = IntStream.range(0, columns.size())
                .allMatch(index -> columns.get(index).type().isPadded()
                        == referenced.get(index).type().isPadded());
    }

    /** Empty if a referring column is left out, or is text whose spelling a hash has hidden, or is an ENUM with other labels than its parent's. */
    static Optional<Children> of(Lane.Job job, Link link, Target target) {
        var projection = job.tables().projection(target);
        var columns = columnsOf(link.child(), link.key().columns());
        var referenced = columnsOf(
                requireNonNull(job.tables().definition(link.key().parent())),
                link.key().parentColumns());
        boolean canBeFound = IntStream.range(0, columns.size()).allMatch(index -> {
            var name = columns.get(index).name();
            var type = columns.get(index).type();
            var parentType = referenced.get(index).type();
            return type.lakeType().equals(parentType.lakeType())
                    && (type.lakeType() == DataType.Primitive.STRING
                            ? projection.isPlain(name) && (type.collation() != null || type.equals(parentType))
                            : projection.names().contains(name));
        });
        return canBeFound ? Optional.of(new Children(job, link, target, columns, referenced)) : Optional.empty();
    }

    Target target() {
        return target;
    }

    /** Between a CHAR and a VARCHAR, the padding that a copied value gets does not show in the parent's row. */
    boolean arePaddedAsParent() {
        return paddedAsParent;
    }

    Search search(boolean deletes) {
        return deletes ? toDelete : toUpdate;
    }

    /** The values of some rows, before or after, as the lake holds them in the referring columns. */
    Batch references(ParentRows parents, Batch image, int... rows) {
        var out = new BatchBuilder(references, rows.length);
        for (int row : rows) {
            for (int column = 0; column < referring.length; column++) {
                int source = parents.indexOf(link.key().parentColumns().get(column));
                projection.append(
                        referring[column], image, source, parents.fields().get(source), row, out, column);
            }
            out.endRow();
        }
        return out.build();
    }

    void find(Search search, Batch sought, Consumer<Batch> rows) {
        lookups.find(search, sought, byText ? underCollation(sought, rows) : rows);
    }

    /** Folding finds too much, so the source has the last word on other spellings. */
    private Consumer<Batch> underCollation(Batch sought, Consumer<Batch> rows) {
        var byFolding = new HashMap<List<ByteBuffer>, List<List<String>>>();
        for (int row = 0; row < sought.size(); row++) {
            var reference = reference(sought, column -> column, row);
            byFolding.computeIfAbsent(fold(reference), _ -> new ArrayList<>()).add(reference);
        }
        return candidates -> {
            var answers = new HashMap<List<String>, Boolean>();
            var out = new BatchBuilder(projection.fields(), candidates.size());
            for (int row = 0; row < candidates.size(); row++) {
                if (answers.computeIfAbsent(
                        reference(candidates, column -> referring[column], row),
                        found -> byFolding.getOrDefault(fold(found), List.of()).stream()
                                .anyMatch(reference -> areEqual(reference, found)))) {
                    out.appendRow(candidates, row);
                }
            }
            if (out.size() > 0) {
                rows.accept(out.build());
            }
        };
    }

    /** A history wants the whole row. */
    private List<String> neededToDelete(Tables tables) {
        var referenced = tables.foreignKeys().referencedColumns(target.source());
        boolean whole = tables.allOf(target.source()).size() > 1;
        return projection.names().stream()
                .filter(name -> whole
                        || projection.identity().contains(name)
                        || referenced.contains(name)
                        || link.key().columns().contains(name))
                .toList();
    }

    private static List<Column> columnsOf(TableDefinition table, List<String> names) {
        return names.stream()
                .map(name -> table.columns().get(table.indexOf(name)))
                .toList();
    }

    private List<String> reference(Batch batch, IntUnaryOperator place, int row) {
        return IntStream.range(0, references.size())
                .mapToObj(column ->
                        requireNonNull(ValueText.of(references.get(column), batch, place.applyAsInt(column), row)))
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
