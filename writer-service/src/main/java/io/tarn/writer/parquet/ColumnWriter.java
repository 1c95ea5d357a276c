package io.tarn.writer.parquet;

import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.StructVector;
import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Takes a column apart into Parquet's leaves and levels. */
sealed interface ColumnWriter {
    /** @param leaves the file's, in order; this takes the column's */
    static ColumnWriter of(Type type, Iterator<LeafWriter> leaves) {
        return of(type, leaves, 0, 0);
    }

    private static ColumnWriter of(Type type, Iterator<LeafWriter> leaves, int depth, int definition) {
        if (type instanceof Types.ListType list) {
            return new OfList(of(list.elementType(), leaves, depth + 1, definition + 2), depth + 1, definition);
        }
        if (type instanceof Types.MapType map) {
            return new OfList(struct(map, leaves, depth + 1, definition + 2), depth + 1, definition);
        }
        return type.isStructType()
                ? struct(type.asStructType(), leaves, depth, definition + 1)
                : new OfPrimitive(leaves.next());
    }

    private static ColumnWriter struct(Type.NestedType type, Iterator<LeafWriter> leaves, int depth, int definition) {
        var fields = type.fields().stream()
                .map(field -> of(field.type(), leaves, depth, definition))
                .toList();
        return new OfStruct(
                fields,
                fields.stream().flatMap(field -> field.leaves().stream()).toList(),
                definition - 1);
    }

    List<LeafWriter> leaves();

    void addValue(Vector vector, int row, int repetition);

    default void addRows(Vector vector, Selection selection) throws IOException {
        for (int index = selection.from(); index < selection.to(); index++) {
            addValue(vector, selection.rows()[index], 0);
            for (LeafWriter leaf : leaves()) {
                leaf.endRows(1);
            }
        }
    }

    record OfPrimitive(LeafWriter leaf) implements ColumnWriter {
        @Override
        public List<LeafWriter> leaves() {
            return List.of(leaf);
        }

        @Override
        public void addValue(Vector vector, int row, int repetition) {
            leaf.addNested(vector, row, repetition);
        }

        @Override
        public void addRows(Vector vector, Selection selection) throws IOException {
            leaf.addRows(vector, selection);
        }
    }

    /** Also a map's entry, which is never null. */
    record OfStruct(List<ColumnWriter> fields, List<LeafWriter> leaves, int whenNull) implements ColumnWriter {
        @Override
        public void addValue(Vector vector, int row, int repetition) {
            if (vector.isNull(row)) {
                leaves.forEach(leaf -> leaf.addLevels(repetition, whenNull));
                return;
            }
            for (int field = 0; field < fields.size(); field++) {
                fields.get(field).addValue(((StructVector) vector).fields().get(field), row, repetition);
            }
        }
    }

    /**
     * @param depth the repetition level of each element but the first
     * @param whenNull the definition level of a null list; that of an empty one is the next
     */
    record OfList(ColumnWriter element, int depth, int whenNull) implements ColumnWriter {
        @Override
        public List<LeafWriter> leaves() {
            return element.leaves();
        }

        @Override
        public void addValue(Vector vector, int row, int repetition) {
            var lists = (ListVector) vector;
            int start = lists.start(row);
            if (start == lists.end(row)) {
                leaves().forEach(leaf -> leaf.addLevels(repetition, lists.isNull(row) ? whenNull : whenNull + 1));
            }
            for (int index = start; index < lists.end(row); index++) {
                element.addValue(lists.elements(), index, index == start ? repetition : depth);
            }
        }
    }
}
