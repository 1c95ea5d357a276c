package io.tarn.writer;

import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.TableShape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What a table should hold. Rows with one key are kept identical, since which of them a change takes is open. */
record ModelTable(TableName name, TableShape shape, List<List<Object>> rows) {
    ModelTable copy() {
        return new ModelTable(name, shape, new ArrayList<>(rows));
    }

    List<Object> project(List<Object> row, List<String> columns) {
        return columns.stream()
                .map(column -> row.get(shape.names().indexOf(column)))
                .toList();
    }

    /** Applies the change, and returns the row to send, which for a repeated key is its twin. */
    List<Object> apply(Operation operation, List<Object> row) {
        var key = project(row, shape.key());
        Predicate<List<Object>> sameKey = other -> project(other, shape.key()).equals(key);
        if (operation != Operation.INSERT) {
            rows.stream().filter(sameKey).findFirst().ifPresent(rows::remove);
        }
        var sent = rows.stream().filter(sameKey).findFirst().orElse(row);
        if (operation != Operation.DELETE) {
            rows.add(sent);
        }
        return sent;
    }

    boolean keyTellsRowsApart() {
        return rows.stream().distinct().count()
                == rows.stream()
                        .map(row -> project(row, shape.key()))
                        .distinct()
                        .count();
    }

    boolean hasUnmapped() {
        return rows.stream().flatMap(List::stream).anyMatch(Values.Text.class::isInstance);
    }
}
