package io.tarn.cdc.schema;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

final class IndexReader {
    private static final int NAME = 0;
    private static final int POSITION = 1;
    private static final int COLUMN = 2;
    private static final int PREFIX = 3;
    private static final int TYPE = 4;

    private final Map<SourceName, List<Row>> rows;
    private final boolean mariadb;

    IndexReader(Dictionary dictionary) {
        rows = dictionary.select(
                "index_name, seq_in_index, column_name, sub_part, index_type", "statistics", "non_unique = 0");
        mariadb = dictionary.mariadb();
    }

    List<UniqueIndex> of(SourceName table, List<Column> columns, String engine, boolean hidesKey) {
        var indexes = new ArrayList<UniqueIndex>();
        if (hidesKey) {
            indexes.add(new UniqueIndex(UniqueIndex.PRIMARY, List.of(ColumnReader.GENERATED_KEY.name()), false));
        }
        for (var parts : parts(table)) {
            var names = parts.stream()
                    .sorted(Comparator.comparingLong(part -> part.number(POSITION)))
                    .map(part -> Dictionary.spelled(part.text(COLUMN), columns))
                    .toList();
            var index = new UniqueIndex(parts.getFirst().text(NAME), names, false);
            boolean whole = parts.stream().allMatch(part -> part.isNull(PREFIX)) && !isHashed(parts, engine);
            boolean onColumns =
                    names.stream().allMatch(name -> columns.stream().anyMatch(column -> column.isNamed(name)));
            if (onColumns && (whole || index.isPrimary())) {
                indexes.add(index);
            }
        }
        return indexes;
    }

    int hashColumns(SourceName table, String engine) {
        return (int)
                parts(table).stream().filter(parts -> isHashed(parts, engine)).count();
    }

    private boolean isHashed(List<Row> parts, String engine) {
        return mariadb
                && !engine.equals("MEMORY")
                && parts.getFirst().text(TYPE).equals("HASH");
    }

    private Collection<List<Row>> parts(SourceName table) {
        return rows.getOrDefault(table, List.of()).stream()
                .collect(Collectors.groupingBy(part -> part.text(NAME), LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}
