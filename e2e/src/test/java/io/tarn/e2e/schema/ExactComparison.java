package io.tarn.e2e.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.job.JobStatus;
import io.tarn.common.json.Json;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.schema.SourceTable.Part;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Compares the lake, as Iceberg's own reader sees it, with MySQL. Unlike a comparison through ClickHouse, it reaches all
 * years, the bits of floats and the text of unmapped values.
 */
final class ExactComparison {
    private ExactComparison() {}

    static JobStatus assertLakeEqualsMysql(Job job) throws IOException, SQLException {
        var status = job.sync();
        try (var catalog = new RESTCatalog();
                var warehouse =
                        Warehouse.open(WarehouseSettings.local(job.tarn().home()));
                var session = new Session(job.source())) {
            catalog.initialize(
                    "tarn",
                    Map.of(
                            "uri",
                            job.tarn().catalogUrl(),
                            "token",
                            job.tarn().token(),
                            "rest.auth.type",
                            "oauth2",
                            "oauth2-server-uri",
                            job.tarn().catalogUrl() + "/v1/oauth/tokens",
                            "io-impl",
                            InMemoryFileIO.class.getName()));
            for (var name : job.source().tables()) {
                var table = SourceTable.of(job.source(), name);
                var copy = requireNonNull(status.tables().get(name), name + " is not in the job");
                var listed = (BaseTable) catalog.loadTable(TableIdentifier.of(copy.namespace(), copy.destination()));
                var lake = new BaseTable(
                        new StaticTableOperations(
                                listed.operations().current(), warehouse.io(), listed.locationProvider()),
                        name);
                var columns = table.columns().stream().map(Part::name).toList();
                assertThat(lake.schema().columns().stream()
                                .map(field -> field.name())
                                .filter(field -> !field.startsWith("_tarn_")))
                        .as("columns of %s", name)
                        .containsExactlyElementsOf(columns);
                var rows = new ArrayList<Map<String, String>>();
                try (var records = IcebergGenerics.read(lake).build()) {
                    records.forEach(record -> rows.add(row(record::getField, columns)));
                }
                assertSameRows(name, rows, session.contents(table));
            }
        }
        return status;
    }

    /** On failure it shows only the values in which a row differs from the one most like it. */
    static void assertSameRows(String what, List<Map<String, String>> found, List<Map<String, String>> wanted) {
        var surplus = new HashMap<Map<String, String>, Integer>();
        found.forEach(row -> surplus.merge(row, 1, Integer::sum));
        wanted.forEach(row -> surplus.merge(row, -1, Integer::sum));
        var extra =
                surplus.keySet().stream().filter(row -> surplus.get(row) > 0).toList();
        var differences = surplus.keySet().stream()
                .filter(row -> surplus.get(row) < 0)
                .limit(3)
                .map(missing -> extra.stream()
                        .map(row -> difference(row, missing))
                        .min(Comparator.comparingInt(List::size))
                        .orElse(List.of("missing " + missing)));
        assertThat(differences).as(what).isEmpty();
        assertThat(extra).as("extra rows: %s", what).isEmpty();
    }

    private static List<String> difference(Map<String, String> found, Map<String, String> wanted) {
        return Stream.concat(found.keySet().stream(), wanted.keySet().stream())
                .distinct()
                .filter(column -> !Objects.equals(found.get(column), wanted.get(column)))
                .map(column -> "%s is <%.300s>, not <%.300s>".formatted(column, found.get(column), wanted.get(column)))
                .toList();
    }

    private static Map<String, String> row(Function<String, Object> values, List<String> columns) {
        var row = new HashMap<String, String>();
        columns.stream()
                .filter(column -> values.apply(column) != null)
                .forEach(column -> row.put(column, text(values.apply(column))));
        if (values.apply(Unmapped.COLUMN) instanceof String unmapped) {
            Json.read(unmapped, JsonNode.class)
                    .properties()
                    .forEach(value -> row.put(value.getKey(), value.getValue().asText()));
        }
        return row;
    }

    private static String text(Object value) {
        return switch (value) {
            case Boolean flag -> flag ? "1" : "0";
            case Float number -> Double.toString(number);
            case BigDecimal number -> number.toPlainString();
            case OffsetDateTime instant -> instant.toLocalDateTime().toString();
            case ByteBuffer bytes ->
                HexFormat.of()
                        .formatHex(ByteBuffer.allocate(bytes.remaining())
                                .put(bytes.duplicate())
                                .array());
            case List<?> floats ->
                floats.stream()
                        .map(element -> HexFormat.of()
                                .toHexDigits(Integer.reverseBytes(Float.floatToRawIntBits((Float) element))))
                        .collect(joining());
            default -> value.toString();
        };
    }

    /** An expression that no client rounds or reinterprets. */
    static String select(Part column) {
        return switch (column.type()) {
            case "float", "double" -> "CAST(" + column.quoted() + " AS DOUBLE)";
            case "bit", "year" -> "CAST(" + column.quoted() + " AS UNSIGNED)";
            default ->
                isBinary(column)
                                || (column.type().matches("enum|set")
                                        && column.collation().matches("binary|NULL"))
                        ? "HEX(" + column.quoted() + ")"
                        : "HEX(CONVERT(" + column.quoted() + " USING utf8mb4))";
        };
    }

    static String fromMysql(String value, Part column) {
        if (column.type().matches("float|double")) {
            return Double.valueOf(value).toString();
        }
        if (isBinary(column) || column.type().matches("bit|year")) {
            return value.toLowerCase(Locale.ROOT);
        }
        var text = new String(HexFormat.of().parseHex(value), UTF_8);
        try {
            return switch (column.type()) {
                case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal" ->
                    new BigDecimal(text).toPlainString();
                case "datetime", "timestamp" ->
                    text.startsWith("0000")
                            ? text
                            : LocalDateTime.parse(text.replace(' ', 'T')).toString();
                default -> text;
            };
        } catch (DateTimeException _) {
            return text;
        }
    }

    private static boolean isBinary(Part column) {
        return column.type().matches(".*(binary|blob)|geometry|point|vector");
    }
}
