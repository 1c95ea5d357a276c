package io.tarn.writer.parquet;

import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.StructVector;
import io.tarn.common.batch.Vector;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.schema.GroupType;

/** Puts a column together from Parquet's leaves and levels. */
sealed interface ColumnReader {
    /** Nested rows are read a few at a time, since their size is not known ahead. */
    int NESTED_STEP = 16;

    /** A file without ids was imported, and its columns go by name. */
    static ColumnReader of(ParquetFile file, NestedField wanted) {
        return child(file, file.schema(), List.of(), wanted);
    }

    private static ColumnReader child(ParquetFile file, GroupType parent, List<String> path, NestedField wanted) {
        return parent.getFields().stream()
                .filter(field -> field.getId() == null
                        ? field.getName().equals(wanted.name())
                        : field.getId().intValue() == wanted.fieldId())
                .findFirst()
                .map(field -> of(file, below(path, field.getName()), wanted.type()))
                .orElseGet(Absent::new);
    }

    private static ColumnReader of(ParquetFile file, List<String> path, Type type) {
        if (type.isPrimitiveType()) {
            return new OfPrimitive(new LeafReader(file, path, IcebergTypes.fromIceberg(type)));
        }
        if (type.isStructType()) {
            return struct(file, path, type.asStructType());
        }
        var names = path.toArray(String[]::new);
        var repeated = file.schema().getType(names).asGroupType().getType(0).asGroupType();
        var entries = below(path, repeated.getName());
        return new OfList(
                type.isMapType()
                        ? struct(file, entries, type.asMapType())
                        : of(
                                file,
                                below(entries, repeated.getFieldName(0)),
                                type.asListType().elementType()),
                file.schema().getMaxRepetitionLevel(names) + 1,
                file.schema().getMaxDefinitionLevel(names));
    }

    private static ColumnReader struct(ParquetFile file, List<String> path, Type.NestedType type) {
        var names = path.toArray(String[]::new);
        var group = file.schema().getType(names).asGroupType();
        var fields = type.fields().stream()
                .map(field -> child(file, group, path, field))
                .toList();
        return new OfStruct(
                fields,
                fields.stream().flatMap(field -> field.leaves().stream()).toList(),
                file.schema().getMaxDefinitionLevel(names));
    }

    private static List<String> below(List<String> path, String name) {
        return Stream.concat(path.stream(), Stream.of(name)).toList();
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

    /** Also a map's entry. */
    record OfStruct(List<ColumnReader> fields, List<LeafReader> leaves, int whenPresent) implements ColumnReader {
        @Override
        public void readValue(Vector target) throws IOException {
            var structs = (StructVector) target;
            if (leaves.getFirst().definition() < whenPresent) {
                for (LeafReader leaf : leaves) {
                    leaf.skipNested();
                }
                structs.appendNull();
                return;
            }
            for (int field = 0; field < fields.size(); field++) {
                fields.get(field).readValue(structs.fields().get(field));
            }
            structs.endStruct();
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
