package io.tarn.cdc.ddl;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A statement's words as the server saw them, split only as far as they are asked for. Comments are left out, but for
 * the text of versioned ones: the server logs those that it skipped as plain comments.
 */
final class Words {
    static final Pattern NUMBER = Pattern.compile("(\\d++\\.?+\\d*+|\\.\\d++)([eE][-+]?\\d++)?+(?![\\w$\\P{ASCII}])");

    private static final Pattern BARE = Pattern.compile("[\\w$\\P{ASCII}]++");
    private static final Pattern IGNORED =
            Pattern.compile("\\s++|/\\*M?!(\\d{5,6})?|/\\*.*?\\*/|(#|--(?![^\\s\\p{Cntrl}]))[^\\n]*+", Pattern.DOTALL);

    private final String text;
    private final boolean ansiQuotes;
    private final boolean backslashEscapes;
    private final List<Word> words = new ArrayList<>();
    private boolean inVersionedComment;
    private int at;

    Words(LoggedStatement statement) {
        text = statement.text();
        ansiQuotes = SqlMode.ANSI_QUOTES.isOn(statement);
        backslashEscapes = !SqlMode.NO_BACKSLASH_ESCAPES.isOn(statement);
    }

    /** {@link Word#END} past the last one. */
    Word get(int index) {
        while (index >= words.size() && at < text.length()) {
            scan();
        }
        return index < words.size() ? words.get(index) : Word.END;
    }

    boolean has(int index) {
        return get(index).kind() != Word.Kind.END;
    }

    /** Whether these keywords stand in a row from the index on. */
    boolean match(int index, String... keywords) {
        return IntStream.range(0, keywords.length)
                .allMatch(offset -> get(index + offset).is(keywords[offset]));
    }

    /** The index of the first word from this one on that is none of the keywords. */
    int skip(int from, String... keywords) {
        int index = from;
        while (get(index).is(keywords)) {
            index++;
        }
        return index;
    }

    /** The index of the next of these keywords outside brackets, or of the end. */
    int find(int from, String... keywords) {
        int index = from;
        for (int depth = 0; has(index) && (depth > 0 || !get(index).is(keywords)); index++) {
            depth += get(index).is("(") ? 1 : get(index).is(")") ? -1 : 0;
        }
        return index;
    }

    private void scan() {
        var ignored = matchHere(IGNORED);
        char first = text.charAt(at);
        if (inVersionedComment && text.startsWith("*/", at)) {
            inVersionedComment = false;
            at += 2;
        } else if (ignored != null) {
            inVersionedComment |= ignored.startsWith("/*!") || ignored.startsWith("/*M!");
            at += ignored.length();
        } else if (first == '`' || (first == '"' && ansiQuotes)) {
            words.add(new Word(Word.Kind.NAME, quoted(false)));
        } else if (first == '\'' || first == '"') {
            words.add(new Word(Word.Kind.STRING, quoted(backslashEscapes)));
        } else if ("xXbBnN".indexOf(first) >= 0 && text.startsWith("'", at + 1)) {
            scanPrefixedString(first);
        } else {
            scanUnquoted();
        }
    }

    private void scanPrefixedString(char prefix) {
        at++;
        if (prefix == 'n' || prefix == 'N') {
            words.add(new Word(Word.Kind.BARE, "_utf8mb3"));
        } else {
            words.add(new Word(Word.Kind.BYTES, quoted(false)));
        }
    }

    /** What follows the dot of a qualified name is a name, even if it looks like a keyword or a number. */
    private void scanUnquoted() {
        boolean afterDot = !words.isEmpty() && words.getLast().is(".");
        boolean afterName =
                at > 0 && (Character.isJavaIdentifierPart(text.charAt(at - 1)) || text.charAt(at - 1) == '`');
        var number = afterDot || afterName ? null : matchHere(NUMBER);
        var bare = number == null ? matchHere(BARE) : number;
        var word = bare == null
                ? new Word(Word.Kind.SYMBOL, text.substring(at, at + 1))
                : new Word(afterDot ? Word.Kind.NAME : Word.Kind.BARE, bare);
        words.add(word);
        at += word.text().length();
    }

    private @Nullable String matchHere(Pattern pattern) {
        var matcher = pattern.matcher(text).region(at, text.length());
        return matcher.lookingAt() ? matcher.group() : null;
    }

    private String quoted(boolean escapes) {
        char quote = text.charAt(at++);
        var value = new StringBuilder();
        while (at < text.length()) {
            char next = text.charAt(at++);
            if (next == '\\' && escapes && at < text.length()) {
                value.append(unescaped(text.charAt(at++)));
            } else if (next != quote) {
                value.append(next);
            } else if (at < text.length() && text.charAt(at) == quote) {
                value.append(text.charAt(at++));
            } else {
                break;
            }
        }
        return value.toString();
    }

    private static String unescaped(char escaped) {
        return switch (escaped) {
            case '0' -> "\0";
            case 'b' -> "\b";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 't' -> "\t";
            case 'Z' -> "\032";
            case '%', '_' -> "\\" + escaped;
            default -> String.valueOf(escaped);
        };
    }
}
