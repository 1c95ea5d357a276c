package io.tarn.e2e.schema;

import static java.util.stream.Collectors.joining;

import io.tarn.cdc.schema.SourceName;
import io.tarn.e2e.rig.SourceDatabase;
import java.util.List;
import java.util.function.Supplier;

/** A table as the server describes it now, for tests that make statements to fit it. */
record SourceTable(String name, List<Part> columns) {
    /** @param declared the type with its sizes */
    record Part(String name, String type, String declared, String collation, boolean nullable, String extra) {
        String quoted() {
            return SourceName.quote(name);
        }

        boolean isGenerated() {
            return extra.contains(" GENERATED");
        }
    }

    static SourceTable of(SourceDatabase source, String name) {
        var rows = source.query("""
                SELECT column_name, data_type, column_type, collation_name, is_nullable, extra FROM information_schema.columns
                WHERE table_schema = DATABASE() AND table_name = '%s' ORDER BY ordinal_position
                """.formatted(name));
        return new SourceTable(
                name,
                rows.stream()
                        .map(row -> new Part(
                                row.get(0),
                                row.get(1),
                                row.get(2),
                                row.get(3),
                                row.get(4).equals("YES"),
                                row.get(5)))
                        .toList());
    }

    List<Part> written() {
        return columns.stream().filter(column -> !column.isGenerated()).toList();
    }

    List<Part> dates() {
        return columns.stream()
                .filter(column -> column.type().matches("date|datetime|timestamp"))
                .toList();
    }

    String insert(int rows, RandomValues values) {
        var names = written().stream().map(Part::quoted).collect(joining(", "));
        Supplier<String> row =
                () -> written().stream().map(column -> values.of(column.type())).collect(joining(", ", "(", ")"));
        return "INSERT IGNORE INTO " + name + " (" + names + ") VALUES "
                + values.dice().joined(rows, ", ", row);
    }
}
