package io.tarn.cdc.check;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.TableSize;
import io.tarn.cdc.source.Source;
import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Lists what a source has to copy. */
public final class Discovery {
    private static final Set<String> SYSTEM_DATABASES =
            Set.of("information_schema", "mysql", "performance_schema", "sys");

    private Discovery() {}

    public static List<String> databases(Source source) {
        return source.rows("SHOW DATABASES").stream()
                .map(row -> requireNonNull(row.getFirst()))
                .filter(name -> !SYSTEM_DATABASES.contains(name))
                .toList();
    }

    public static List<SourceEndpoints.Table> tables(Source source, String database) {
        requireDatabase(source, database);
        var reader = new SchemaReader(source);
        var sizes = reader.sizes(database);
        return reader.describe(reader.tables(database)).values().stream()
                .sorted(Comparator.comparing(table -> table.name().table()))
                .map(table -> {
                    var size = sizes.getOrDefault(table.name(), TableSize.UNKNOWN);
                    var columns = table.columns().stream()
                            .map(column -> new SourceEndpoints.Column(
                                    column.name(),
                                    column.type().toString(),
                                    column.type().lakeType().toString()))
                            .toList();
                    return new SourceEndpoints.Table(
                            table.name().table(), table.key(), size.rows(), size.bytes(), columns);
                })
                .toList();
    }

    static void requireDatabase(Source source, String database) {
        var databases = databases(source);
        var dialect = source.dialect();
        if (databases.stream().map(dialect::fold).noneMatch(dialect.fold(database)::equals)) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_DATABASE,
                    "the source has no database '%s' that this user can see. Choose from %s, or grant SELECT on it."
                            .formatted(database, databases));
        }
    }
}
