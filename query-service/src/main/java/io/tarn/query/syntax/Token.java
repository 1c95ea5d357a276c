package io.tarn.query.syntax;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * @param text as written
 * @param spaced whether white space or a comment comes before it
 */
public record Token(Kind kind, String text, boolean spaced) {
    static final Token NONE = new Token(Kind.SYMBOL, "", false);

    private static final Pattern ESCAPE = Pattern.compile("(?s)\\\\x(\\p{XDigit}{2})|\\\\(.)");

    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        /** A run of digits. A fraction is three tokens. */
        NUMBER,
        SYMBOL
    }

    /** Whether this is one of the keywords or symbols. */
    public boolean is(String... choices) {
        if (kind == Kind.WORD || kind == Kind.SYMBOL) {
            for (String choice : choices) {
                if (text.equalsIgnoreCase(choice)) {
                    return true;
                }
            }
        }
        return false;
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** Without quotes and escapes. */
    public String value() {
        if (kind != Kind.QUOTED_NAME && kind != Kind.STRING) {
            return text;
        }
        var mark = text.substring(0, 1);
        if (mark.equals("$")) {
            int fence = text.indexOf('$', 1) + 1;
            return text.substring(fence, text.length() - fence);
        }
        return ESCAPE.matcher(text.substring(1, text.length() - 1).replace(mark + mark, mark))
                .replaceAll(escape -> Matcher.quoteReplacement(
                        escape.group(1) == null
                                ? control(escape.group(2))
                                : Character.toString(Integer.parseInt(escape.group(1), 16))));
    }

    private static String control(String letter) {
        int index = "0bfnrt".indexOf(letter);
        return index < 0 ? letter : "\0\b\f\n\r\t".substring(index, index + 1);
    }
}
