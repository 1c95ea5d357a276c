package io.tarn.query.load.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.LoadSource;
import io.tarn.query.load.text.Layout.Syntax;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the records of a file in JSON Lines, CSV or TSV, as people really save them. */
public final class TextFile {
    private static final String DELIMITERS = ",;\t|";
    private static final Pattern EXCELS_HINT = Pattern.compile("sep=(.)");

    private final LoadSource from;
    private final Lines lines;

    private TextFile(LoadSource from, Lines lines) {
        this.from = from;
        this.lines = lines;
    }

    /** @throws IOException with the cause, if the file as a whole cannot be read */
    public static void read(String url, InputStream content, LoadSource from, RecordSink sink) throws IOException {
        try {
            new TextFile(from, new Lines(asUtf8(content, from.encoding()))).readTo(sink, url + ", line ");
        } catch (CharacterCodingException e) {
            throw new IOException("it is not text in the encoding that 'from.encoding' or its first bytes name", e);
        }
    }

    /**
     * The layout of CSV or TSV in UTF-8 whose rows start on the first line, or right under a header there.
     *
     * @param start the file's first bytes
     */
    public static Optional<Layout> plainLayout(byte[] start, LoadSource from) {
        boolean hasHeader = !Boolean.FALSE.equals(from.header());
        var text = new String(start, ISO_8859_1);
        // ClickHouse skips a byte order mark only before a header.
        if (text.contains("\0") || !text.contains("\n") || (!hasHeader && start[0] < 0)) {
            return Optional.empty();
        }
        try {
            var file = new TextFile(from, new Lines(asUtf8(new ByteArrayInputStream(start), null)));
            var layout = file.layout();
            return layout != null && file.lines.advance(layout) && file.lines.number() == (hasHeader ? 2 : 1)
                    ? Optional.of(layout)
                    : Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private static InputStream asUtf8(InputStream content, @Nullable String encoding) throws IOException {
        var unmarked = BOMInputStream.builder()
                .setInputStream(content)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        var charset = Charset.forName(
                requireNonNullElse(unmarked.getBOMCharsetName(), requireNonNullElse(encoding, "UTF-8")));
        return charset.equals(UTF_8)
                ? unmarked
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(unmarked, charset.newDecoder()))
                        .setCharset(UTF_8)
                        .get();
    }

    private void readTo(RecordSink sink, String place) throws IOException {
        var layout = from.isDelimited() ? layout() : Layout.JSON;
        if (layout == null) {
            return;
        }
        sink.open(place, layout);
        while (!sink.hasEnough() && lines.advance(layout)) {
            if (!isEmptyRow(layout)) {
                sink.accept(lines.number(), lines.bytes(), lines.from(), lines.to());
            }
        }
    }

    /** Null if the file has no header, and so no rows. */
    private @Nullable Layout layout() throws IOException {
        for (int skipped = 0; skipped < requireNonNullElse(from.skipLines(), 0); skipped++) {
            lines.advance(Layout.JSON);
        }
        var delimiter = from.delimiter();
        while (lines.advance(Layout.JSON)) {
            var line = text();
            var hint = EXCELS_HINT.matcher(line);
            if (hint.matches()) {
                delimiter = requireNonNullElse(delimiter, hint.group(1));
            } else if (!line.matches("[\\s,;]*")) {
                lines.stepBack();
                return layoutOf(line, delimiter == null ? delimiterOf(line) : delimiter.charAt(0));
            }
        }
        return null;
    }

    private char delimiterOf(String line) {
        var bare = line.replaceAll("\"[^\"]*\"", "");
        return from.format() == LoadSource.Format.TSV
                ? '\t'
                : (char) DELIMITERS
                        .chars()
                        .boxed()
                        .max(Comparator.comparingLong(candidate -> bare.chars()
                                .filter(letter -> letter == candidate)
                                .count()))
                        .orElseThrow()
                        .intValue();
    }

    private Layout layoutOf(String line, char delimiter) throws IOException {
        boolean escaped = from.format() == LoadSource.Format.TSV && delimiter == '\t' && !line.startsWith("\"");
        var syntax = escaped ? Syntax.TSV : Syntax.CSV;
        if (Boolean.FALSE.equals(from.header())) {
            return new Layout(syntax, delimiter, List.copyOf(from.columns().keySet()), false, Map.of());
        }
        boolean padded =
                !escaped && delimiter != ' ' && (line.contains(delimiter + " ") || line.contains(" " + delimiter));
        var unnamed = new Layout(syntax, delimiter, List.of(), padded, Map.of());
        lines.advance(unnamed);
        if (text().matches("(?s).*[\\x00\\uFFFD].*")) {
            throw new IOException(
                    "its header is not text in UTF-8. Name the encoding in 'from.encoding', or correct 'from.format'");
        }
        var header = new ArrayList<String>();
        var seen = new HashSet<String>();
        for (String name : unnamed.cells(text())) {
            header.add(name.isEmpty() ? Layout.unnamed(header.size()) : name);
            if (!seen.add(header.getLast().toLowerCase(Locale.ROOT))) {
                throw new IOException("its header, line %d, names '%.100s' twice".formatted(lines.number(), name));
            }
        }
        return new Layout(syntax, delimiter, header, padded, Map.of());
    }

    private String text() {
        return new String(lines.bytes(), lines.from(), lines.to() - lines.from(), UTF_8);
    }

    /** Spreadsheets save one as delimiters alone. */
    private boolean isEmptyRow(Layout layout) {
        var bytes = lines.bytes();
        for (int at = lines.from(); at < lines.to(); at++) {
            if (bytes[at] != ' ' && bytes[at] != '\t' && bytes[at] != layout.delimiter()) {
                return false;
            }
        }
        return true;
    }
}
