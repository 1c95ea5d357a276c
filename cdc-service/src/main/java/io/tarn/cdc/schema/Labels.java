package io.tarn.cdc.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.cdc.type.LabelledType;
import io.tarn.cdc.type.Queries;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Finds the labels of an ENUM or SET. */
final class Labels {
    private static final String UNREADABLE = "?";
    private static final int LABELS_PER_QUERY = 256;

    private Labels() {}

    /** Reads a column type such as {@code enum('a','it''s')}. */
    static List<String> parse(String declared) {
        var labels = new ArrayList<String>();
        for (int at = declared.indexOf('\''); at >= 0; at = declared.indexOf('\'', at + 1)) {
            boolean hex = declared.charAt(at - 1) == 'x';
            var label = new StringBuilder();
            for (at++; declared.charAt(at) != '\'' || declared.startsWith("''", at); at++) {
                char next = declared.charAt(at);
                label.append(next == '\'' || next == '\\' ? unescaped(declared.charAt(++at)) : next);
            }
            labels.add(hex ? UNREADABLE : label.toString());
        }
        return labels;
    }

    private static char unescaped(char escaped) {
        return switch (escaped) {
            case '0' -> '\0';
            case 'n' -> '\n';
            case 'r' -> '\r';
            default -> escaped;
        };
    }

    /**
     * information_schema shows a question mark for each character that utf8mb3 lacks. The server gives the real label
     * when its number is stored in a column of the same type, and a recursive query has such a column, even for a user
     * who may only read.
     */
    static LabelledType exact(LabelledType type, SourceName table, String column, Queries queries) {
        var labels = new ArrayList<>(type.labels());
        boolean binary = type.labelCollation().isBinary();
        var doubtful = IntStream.range(0, labels.size())
                .filter(index -> binary || labels.get(index).contains(UNREADABLE))
                .mapToObj(index -> "SELECT " + index + " AS place, " + Long.toUnsignedString(type.numberOf(index))
                        + " AS stored_as")
                .toList();
        for (int from = 0; from < doubtful.size(); from += LABELS_PER_QUERY) {
            var numbers = doubtful.subList(from, Math.min(doubtful.size(), from + LABELS_PER_QUERY));
            var sql = """
                    WITH RECURSIVE tarn_labels(place, label) AS (
                      SELECT -1000000, NULL
                      UNION ALL SELECT 0, %s FROM %s WHERE FALSE
                      UNION ALL SELECT numbers.place, CAST(numbers.stored_as AS UNSIGNED)
                        FROM tarn_labels, (%s) numbers WHERE tarn_labels.place < 0)
                    SELECT place, HEX(%s) FROM tarn_labels WHERE place >= 0
                    """.formatted(
                            SourceName.quote(column),
                            table.quoted(),
                            String.join(" UNION ALL ", numbers),
                            binary ? "label" : "CONVERT(label USING utf8mb4)");
            for (var row : Row.all(queries.rows(sql))) {
                labels.set((int) row.number(0), new String(HexFormat.of().parseHex(row.text(1)), UTF_8));
            }
        }
        return type.with(List.copyOf(labels), type.labelCollation());
    }
}
