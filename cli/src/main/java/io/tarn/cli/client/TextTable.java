package io.tarn.cli.client;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Help.Ansi;

/** Lays out rows in aligned columns for a terminal. */
public final class TextTable {
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");
    /** Longer values do not widen their column, so one of them cannot pad every other row. */
    private static final int WIDEST = 60;

    private static final int FIRST_WIDE = 0x1100;

    private TextTable() {}

    public static String of(List<String> header, List<List<String>> rows) {
        List<List<String>> lines = Stream.concat(Stream.of(header), rows.stream())
                .map(row -> row.stream().map(TextTable::printable).toList())
                .toList();
        int[] widths = new int[header.size()];
        for (List<String> line : lines) {
            Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(WIDEST, width(line.get(i)))));
        }
        return lines.stream().map(line -> aligned(line, widths)).collect(joining("\n"));
    }

    /** Escapes control characters, which would break the layout or command the terminal. */
    public static String printable(String text) {
        return CONTROL.matcher(text).replaceAll(match -> switch (match.group()) {
            case "\n" -> "\\\\n";
            case "\t" -> "\\\\t";
            default -> "\\\\x%02x".formatted((int) match.group().charAt(0));
        });
    }

    /** A terminal gives Chinese, Japanese and Korean characters two cells. */
    private static int width(String text) {
        return text.chars().allMatch(character -> character < FIRST_WIDE)
                ? text.length()
                : Ansi.OFF.text(text).getCJKAdjustedLength();
    }

    private static String aligned(List<String> line, int[] widths) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < line.size(); i++) {
            text.append(line.get(i));
            if (i < line.size() - 1) {
                text.repeat(' ', Math.max(0, widths[i] - width(line.get(i))) + 2);
            }
        }
        return text.toString().stripTrailing();
    }
}
