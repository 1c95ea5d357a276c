package io.tarn.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.cli.client.ApiClient;
import io.tarn.cli.server.PrivateFiles;
import io.tarn.e2e.rig.SourceDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Has MySQL and ClickHouse each count a table's rows and add up a checksum of all their values. */
final class RowCheck {
    private RowCheck() {}

    /** The same text for a value, as each side computes it. */
    private record Column(String mysql, String lake) {
        static Column of(String name, String type, String scale) {
            return switch (type) {
                case "decimal" -> new Column(name, "toDecimalString(%s, %s)".formatted(name, scale));
                case "double" ->
                    new Column(
                            "CAST(FLOOR(%s * 1e6) AS SIGNED)".formatted(name),
                            "toInt64(floor(%s * 1e6))".formatted(name));
                case "datetime", "timestamp" ->
                    new Column("UNIX_TIMESTAMP(%s)".formatted(name), "toUnixTimestamp(%s)".formatted(name));
                case "longblob" -> new Column("CRC32(%s)".formatted(name), "CRC32(%s)".formatted(name));
                default -> new Column(name, name);
            };
        }
    }

    /** Fails unless the lake's tables equal MySQL's. Returns their rows. */
    static long assertEqual(Source.Moment source, List<String> tables, ApiClient api, String namespace)
            throws IOException {
        long rows = 0;
        for (String table : tables) {
            List<Column> columns = columns(source.database(), table);
            String values = columns.stream()
                    .map(column -> "ifNull(toString(%s), '~')".formatted(column.lake()))
                    .collect(joining(", "));
            List<String> found =
                    api.sql(query(values, namespace + "." + table)).text().getFirst();
            assertThat(String.join(" ", found))
                    .as("rows and checksum of " + table)
                    .isEqualTo(expected(source, table, columns));
            rows += Long.parseLong(found.getFirst());
        }
        return rows;
    }

    private static String expected(Source.Moment source, String table, List<Column> columns) throws IOException {
        Path kept = source.folder().resolve(table + ".checksum");
        if (!Files.exists(kept)) {
            String values = columns.stream()
                    .map(column -> "IFNULL(CAST(%s AS CHAR), '~')".formatted(column.mysql()))
                    .collect(joining(", "));
            PrivateFiles.write(
                    kept,
                    String.join(
                            " ", source.database().query(query(values, table)).getFirst()));
        }
        return Files.readString(kept);
    }

    private static String query(String values, String table) {
        return "SELECT count(*), sum(CRC32(concat_ws('|', %s))) FROM %s".formatted(values, table);
    }

    private static List<Column> columns(SourceDatabase database, String table) {
        return database.query("""
                        SELECT column_name, data_type, numeric_scale FROM information_schema.columns
                        WHERE table_schema = DATABASE() AND table_name = '%s' ORDER BY ordinal_position
                        """.formatted(table)).stream()
                .map(column -> Column.of(column.get(0), column.get(1), column.get(2)))
                .toList();
    }
}
