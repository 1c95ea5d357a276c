package io.tarn.query.gold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.tarn.query.lake.Version;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.Cube.Dimension;
import io.tarn.query.syntax.Tokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;

/** Where the source is partitioned by every dimension, the changed files name the groups, and no row need be read. */
final class ChangedPartitions {
    private static final Set<TypeID> PARTITION_TYPES = Set.of(TypeID.INTEGER, TypeID.LONG, TypeID.STRING, TypeID.DATE);

    private final Version source;
    private final Groups groups = new Groups();
    private final Map<NestedField, Set<Optional<String>>> changed = new HashMap<>();

    private ChangedPartitions(Version source) {
        this.source = source;
    }

    /** Empty unless each of the files is partitioned by each dimension. */
    static Optional<ChangedPartitions> of(List<ContentFile<?>> files, Version source, Cube cube) {
        var partitions = new ChangedPartitions(source);
        return cube.dimensions().stream().allMatch(dimension -> partitions.narrow(dimension, files))
                ? Optional.of(partitions)
                : Optional.empty();
    }

    Groups groups() {
        return groups;
    }

    /** Those that hold the rows of the groups, and no others. None if some file is partitioned otherwise. */
    List<ContentFile<?>> among(List<ContentFile<?>> files) {
        var left = files;
        for (var dimension : changed.entrySet()) {
            var column = dimension.getKey();
            if (!arePartitionedBy(left, column)) {
                return List.of();
            }
            left = left.stream()
                    .filter(file -> dimension.getValue().contains(value(file, column)))
                    .toList();
        }
        return left;
    }

    private boolean narrow(Dimension dimension, List<ContentFile<?>> files) {
        var tokens = new Tokens(dimension.expression());
        boolean isBareName = tokens.size() == 3 && tokens.get(1).isName();
        var column = isBareName ? source.schema().asStruct().field(tokens.get(1).value()) : null;
        if (column == null || !PARTITION_TYPES.contains(column.type().typeId()) || !arePartitionedBy(files, column)) {
            return false;
        }
        var values = files.stream().map(file -> value(file, column)).collect(toSet());
        changed.put(column, values);
        return groups.narrow(
                dimension,
                column.type().typeId() == TypeID.DATE,
                values.contains(Optional.empty()),
                values.stream()
                        .flatMap(Optional::stream)
                        .map(value -> value.getBytes(UTF_8))
                        .toList());
    }

    private boolean arePartitionedBy(List<ContentFile<?>> files, NestedField column) {
        return files.stream().allMatch(file -> part(file, column) >= 0);
    }

    private Optional<String> value(ContentFile<?> file, NestedField column) {
        return Optional.ofNullable(file.partition().get(part(file, column), Object.class))
                .map(value -> Transforms.identity().toHumanString(column.type(), value));
    }

    private int part(ContentFile<?> file, NestedField column) {
        var parts = source.metadata().spec(file.specId()).fields();
        for (int index = 0; index < parts.size(); index++) {
            if (parts.get(index).sourceId() == column.fieldId()
                    && parts.get(index).transform().isIdentity()) {
                return index;
            }
        }
        return -1;
    }
}
