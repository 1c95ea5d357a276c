package io.tarn.query.syntax;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.syntax.Tokens.Span;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Text to put in place of spans. A span's new text takes in the edits made inside it before. */
final class Edits {
    private static final int LONGEST = 16 << 20;

    private final Tokens tokens;
    private final NavigableMap<Integer, Map.Entry<Span, String>> byStart = new TreeMap<>();

    Edits(Tokens tokens) {
        this.tokens = tokens;
    }

    void replace(Span span, String text) {
        byStart.subMap(span.start(), span.end()).clear();
        byStart.put(span.start(), Map.entry(span, text));
    }

    boolean touch(Span span) {
        return !byStart.subMap(span.start(), span.end()).isEmpty();
    }

    /** For text that is about to be repeated, and so could grow without bounds. */
    String operand(Span span) {
        var text = text(span);
        if (text.length() > LONGEST) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE, "the SQL nests too many conversions to dates. Name the inner ones with AS.");
        }
        return text;
    }

    String text(Span span) {
        return tokens.text(
                span,
                byStart.subMap(span.start(), span.end()).values().stream()
                        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
