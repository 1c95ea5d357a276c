package io.tarn.query.load.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.tarn.query.load.type.Shape;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How the fields of a record are written. A dead letter keeps it, to be read again.
 *
 * @param header the fields' names, in order; empty for JSON
 * @param padded whether spaces around a field are only there for the eye
 * @param types those of a row that had types before it became JSON
 */
public record Layout(Syntax syntax, char delimiter, List<String> header, boolean padded, Map<String, String> types) {
    public static final Layout JSON = typed(Map.of());

    private static final JsonFactory PARSERS = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS, JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();
    private static final String ESCAPES = "\\\t\n'\"bfnrt0av";

    public enum Syntax {
        JSON,
        CSV,
        TSV
    }

    public static Layout typed(Map<String, String> types) {
        return new Layout(Syntax.JSON, ',', List.of(), false, types);
    }

    /** False if ClickHouse might misread the record, or the next. It is quick, and leaves most flaws to ClickHouse. */
    public boolean looksWhole(byte[] bytes, int from, int to) {
        return switch (syntax) {
            case JSON -> to - from >= 2 && bytes[from] == '{' && bytes[to - 1] == '}';
            case CSV -> true;
            case TSV -> hasOnlyKnownEscapes(bytes, from, to);
        };
    }

    /** What is wrong with the way the record is written. */
    public Optional<String> flaw(byte[] bytes, int from, int to) {
        if (syntax == Syntax.JSON) {
            return looksWhole(bytes, from, to)
                    ? jsonFlaw(bytes, from, to)
                    : Optional.of(
                            from == to
                                    ? "it has no value. If it is a tombstone, set 'from.skip_tombstones'"
                                    : "it is not one JSON object. Each line or message must hold exactly one");
        }
        if (!looksWhole(bytes, from, to)) {
            return Optional.of(
                    "it has a backslash that starts no escape of TSV. If backslashes are plain text here, use the format csv");
        }
        int count = cells(new String(bytes, from, to - from, UTF_8)).size();
        return count == header.size()
                ? Optional.empty()
                : Optional.of(
                        "it has %d fields, and the header has %d. Check its quotes, 'from.delimiter' and 'from.skip_lines'"
                                .formatted(count, header.size()));
    }

    /** @param bytes a record without a flaw */
    public void describeTo(Shape shape, byte[] bytes, int from, int to) {
        if (syntax != Syntax.JSON) {
            var cells = cells(new String(bytes, from, to - from, UTF_8));
            for (int at = 0; at < cells.size(); at++) {
                var cell = cells.get(at).equals("\\N") ? "" : cells.get(at);
                if (!cell.isEmpty() || !header.get(at).equals(unnamed(at))) {
                    shape.column(header.get(at)).addCell(cell);
                }
            }
            return;
        }
        try (var json = PARSERS.createParser(bytes, from, to - from)) {
            json.nextToken();
            shape.addJson(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For a column whose place in the header is empty. */
    static String unnamed(int index) {
        return "column_" + (index + 1);
    }

    /** Good enough for names and for inferring types. The values that are loaded come from ClickHouse's parser. */
    List<String> cells(String record) {
        var cells = new ArrayList<String>();
        var cell = new StringBuilder();
        boolean quoted = false;
        boolean wasQuoted = false;
        for (int at = 0; at < record.length(); at++) {
            char letter = record.charAt(at);
            if (letter == '"'
                    && syntax == Syntax.CSV
                    && (wasQuoted || cell.toString().isBlank())) {
                cell.append(wasQuoted && !quoted ? "\"" : "");
                quoted = !quoted;
                wasQuoted = true;
            } else if (letter == '\\' && syntax == Syntax.TSV && at + 1 < record.length()) {
                cell.append(letter).append(record.charAt(++at));
            } else if (letter == delimiter && !quoted) {
                cells.add(cell.toString().strip());
                cell.setLength(0);
                wasQuoted = false;
            } else {
                cell.append(letter);
            }
        }
        cells.add(cell.toString().strip());
        return cells;
    }

    private static Optional<String> jsonFlaw(byte[] bytes, int from, int to) {
        try (var json = PARSERS.createParser(bytes, from, to - from)) {
            while (json.nextToken() != null && !json.getParsingContext().inRoot()) {
                json.finishToken();
            }
            return json.nextToken() == null ? Optional.empty() : Optional.of("it holds more than one JSON object");
        } catch (JsonProcessingException e) {
            var cause = e.getOriginalMessage().replaceFirst("(?s) \\((start marker|for \\w+ starting).*", "");
            return Optional.of(
                    cause.contains("UTF-8")
                            ? "it is not text in UTF-8. Name the file's encoding in 'from.encoding'"
                            : "it is not valid JSON: " + cause);
        } catch (IOException e) {
            return Optional.of("it is not valid JSON: " + e.getMessage());
        }
    }

    /** Within a text, ClickHouse would drop the mark of NULL. */
    private static boolean isEscape(byte[] bytes, int letter, int from, int to) {
        return bytes[letter] == 'N'
                ? (letter - 1 == from || bytes[letter - 2] == '\t') && (letter + 1 == to || bytes[letter + 1] == '\t')
                : ESCAPES.indexOf(bytes[letter]) >= 0;
    }

    private static boolean hasOnlyKnownEscapes(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (bytes[at] == '\\' && (++at == to || !isEscape(bytes, at, from, to))) {
                return false;
            }
        }
        return true;
    }
}
