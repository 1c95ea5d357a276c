package io.tarn.cdc.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tarn.cdc.type.LabelledType;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Finds the labels of an ENUM or SET. */
final class Labels {
    private static final String UNREADABLE = "?";
    private static final int LABELS_PER_QUERY = 256;

    /** @param number what the server stores for the label at that place in the list */
    private record Doubt(int place, String number) {}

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
     * when its number is stored in something of the column's type, which even a user who may only read can make.
     */
    static LabelledType exact(LabelledType type, SourceName table, String column, Dictionary dictionary) {
        var labels = new ArrayList<>(type.labels());
        boolean binary = type.labelCollation().isBinary();
        var hex = binary ? "HEX(%s)" : "HEX(CONVERT(%s USING utf8mb4))";
        var doubtful = IntStream.range(0, labels.size())
                .filter(index -> binary || labels.get(index).contains(UNREADABLE))
                .mapToObj(index -> new Doubt(index, Long.toUnsignedString(type.numberOf(index))))
                .toList();
        for (int from = 0; from < doubtful.size(); from += LABELS_PER_QUERY) {
            var group = doubtful.subList(from, Math.min(doubtful.size(), from + LABELS_PER_QUERY));
            var sql = dictionary.mariadb()
                    ? throughVariables(group, table, column, hex)
                    : throughRecursion(group, table, column, hex);
            for (var row : Row.all(dictionary.queries().rows(sql))) {
                labels.set((int) row.number(0), new String(HexFormat.of().parseHex(row.text(1)), UTF_8));
            }
        }
        return type.with(List.copyOf(labels), type.labelCollation());
    }

    /** A recursive query's columns take their types from its other parts, and in MySQL 8 only if NULL comes first. */
    private static String throughRecursion(List<Doubt> doubts, SourceName table, String column, String hex) {
        var numbers = doubts.stream()
                .map(doubt -> "SELECT " + doubt.place() + " AS place, " + doubt.number() + " AS stored_as")
                .collect(joining(" UNION ALL "));
        return """
                WITH RECURSIVE tarn_labels(place, label) AS (
                  SELECT -1000000, NULL
                  UNION ALL SELECT 0, %s FROM %s WHERE FALSE
                  UNION ALL SELECT numbers.place, CAST(numbers.stored_as AS UNSIGNED)
                    FROM tarn_labels, (%s) numbers WHERE tarn_labels.place < 0)
                SELECT place, %s FROM tarn_labels WHERE place >= 0
                """.formatted(SourceName.quote(column), table.quoted(), numbers, hex.formatted("label"));
    }

    /** In a recursive query, MariaDB keeps only the first eight members of a SET. */
    private static String throughVariables(List<Doubt> doubts, SourceName table, String column, String hex) {
        var type = table.quoted() + "." + SourceName.quote(column);
        var declarations = doubts.stream()
                .map(doubt -> "DECLARE v" + doubt.place() + " TYPE OF " + type + " DEFAULT " + doubt.number() + "; ")
                .collect(joining());
        var labels = doubts.stream()
                .map(doubt -> "SELECT " + doubt.place() + ", " + hex.formatted("v" + doubt.place()))
                .collect(joining(" UNION ALL "));
        return "BEGIN NOT ATOMIC " + declarations + labels + "; END";
    }
}
