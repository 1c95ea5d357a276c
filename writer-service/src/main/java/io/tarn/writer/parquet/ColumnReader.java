package io.tarn.writer.parquet;

import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Puts a column together from Parquet's leaves and levels. */
sealed interface ColumnReader {
    /** Nested rows are read a few at a time, since their size is not known ahead. */
    int NESTED_STEP = 16;

    /** A file without ids was imported, and its columns go by name. */
    static ColumnReader of(ParquetFile file, NestedField wanted) {
        return file.schema().getFields().stream()
                .filter(field -> field.getId() == null
                        ? field.getName().equals(wanted.name())
                        : field.getId().intValue() == wanted.fieldId())
                .findFirst()
                .map(field -> of(file, List.of(field.getName()), wanted.type()))
                .orElseGet(Absent::new);
    }

    private static ColumnReader of(ParquetFile file, List<String> path, Type type) {
        if (!(type instanceof Types.ListType list)) {
            return new OfPrimitive(new LeafReader(file, path, IcebergTypes.fromIceberg(type)));
        }
        var names = path.toArray(String[]::new);
        var group = file.schema().getType(names).asGroupType();
        var repeated = group.getType(0).asGroupType();
        var elementPath = new ArrayList<>(path);
        elementPath.add(repeated.getName());
        elementPath.add(repeated.getFieldName(0));
        return new OfList(
                of(file, elementPath, list.elementType()),
                file.schema().getMaxRepetitionLevel(names) + 1,
                file.schema().getMaxDefinitionLevel(names));
    }

    List<LeafReader> leaves();

    void readValue(Vector target) throws IOException;

    /** The most rows to ask of {@link #readRows} now. */
    default int step() throws IOException {
        return NESTED_STEP;
    }

    default void readRows(Vector target, int rows) throws IOException {
        for (int row = 0; row < rows; row++) {
            readValue(target);
        }
    }

    record Absent() implements ColumnReader {
        @Override
        public List<LeafReader> leaves() {
            return List.of();
        }

        @Override
        public void readValue(Vector target) {
            target.appendNull();
        }

        @Override
        public int step() {
            return Integer.MAX_VALUE;
        }
    }

    record OfPrimitive(LeafReader leaf) implements ColumnReader {
        @Override
        public List<LeafReader> leaves() {
            return List.of(leaf);
        }

        @Override
        public void readValue(Vector target) throws IOException {
            leaf.copyNested(target);
        }

        @Override
        public int step() throws IOException {
            return leaf.available();
        }

        @Override
        public void readRows(Vector target, int rows) {
            leaf.copyRows(target, rows);
        }
    }

    /**
     * @param depth the repetition level of each element but the first
     * @param whenEmpty the definition level of an empty list
     */
    record OfList(ColumnReader element, int depth, int whenEmpty) implements ColumnReader {
        @Override
        public List<LeafReader> leaves() {
            return element.leaves();
        }

        @Override
        public void readValue(Vector target) throws IOException {
            var lists = (ListVector) target;
            var first = leaves().getFirst();
            int definition = first.definition();
            if (definition > whenEmpty) {
                do {
                    element.readValue(lists.elements());
                } while (first.repetition() == depth);
            } else {
                for (LeafReader leaf : leaves()) {
                    leaf.skipNested();
                }
            }
            if (definition < whenEmpty) {
                lists.appendNull();
            } else {
                lists.endList();
            }
        }
    }
}
