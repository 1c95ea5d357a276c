package io.tarn.query.syntax;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.syntax.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Splits SQL as ClickHouse does. Comments are dropped, so ClickHouse never sees text that was not looked at. */
final class Lexer {
    private static final int MOST_TOKENS = 500_000;
    private static final Pattern HEREDOC = Pattern.compile("\\$\\w*\\$");

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();
    private int at;

    private Lexer(String sql) {
        this.sql = sql;
    }

    static List<Token> split(String sql) {
        var lexer = new Lexer(sql);
        lexer.run();
        return lexer.tokens;
    }

    private void run() {
        boolean spaced = false;
        while (at < sql.length()) {
            if (skipSpaceOrComment()) {
                spaced = true;
                continue;
            }
            int start = at;
            var kind = scan();
            tokens.add(new Token(kind, sql.substring(start, at), spaced));
            spaced = false;
            if (tokens.size() > MOST_TOKENS) {
                throw new TarnException(
                        ErrorCode.TOO_LARGE,
                        "the SQL has over %d words and symbols. Shorten it.".formatted(MOST_TOKENS));
            }
        }
    }

    private boolean skipSpaceOrComment() {
        char first = sql.charAt(at);
        if (Character.isWhitespace(first) || Character.isSpaceChar(first) || first == '\uFEFF') {
            at++;
        } else if (sql.startsWith("--", at) || sql.startsWith("//", at) || first == '#') {
            int end = sql.indexOf('\n', at);
            at = end < 0 ? sql.length() : end;
        } else if (sql.startsWith("/*", at)) {
            skipBlockComment();
        } else {
            return false;
        }
        return true;
    }

    private void skipBlockComment() {
        int start = at;
        int depth = 0;
        do {
            if (at >= sql.length()) {
                throw unclosed("comment", start);
            }
            int step = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        } while (depth > 0);
    }

    private Kind scan() {
        char first = sql.charAt(at);
        if (first == '\'' || first == '"' || first == '`') {
            skipQuoted(first);
            return first == '\'' ? Kind.STRING : Kind.QUOTED_NAME;
        }
        if (first == '$') {
            skipHeredoc();
            return Kind.STRING;
        }
        if (first > '~') {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "the character '%s' at position %d is outside quotes. Put names in backquotes, and text in single quotes."
                            .formatted(Character.toString(sql.codePointAt(at)), at + 1));
        }
        if (!isWordPart(first)) {
            at++;
            return Kind.SYMBOL;
        }
        boolean digits = true;
        for (; at < sql.length() && isWordPart(sql.charAt(at)); at++) {
            digits &= Character.isDigit(sql.charAt(at));
        }
        return digits ? Kind.NUMBER : Kind.WORD;
    }

    private void skipQuoted(char mark) {
        int start = at++;
        while (at < sql.length()) {
            char next = sql.charAt(at++);
            if (next == '\\' || (next == mark && at < sql.length() && sql.charAt(at) == mark)) {
                at++;
            } else if (next == mark) {
                return;
            }
        }
        throw unclosed("quote", start);
    }

    private void skipHeredoc() {
        var fence = HEREDOC.matcher(sql).region(at, sql.length());
        int end = fence.lookingAt() ? sql.indexOf(fence.group(), fence.end()) : -1;
        if (end < 0) {
            throw unclosed("$ quote", at);
        }
        at = end + fence.group().length();
    }

    private static boolean isWordPart(char letter) {
        return letter <= '~' && (Character.isLetterOrDigit(letter) || letter == '_' || letter == '$');
    }

    private static TarnException unclosed(String thing, int start) {
        return new TarnException(
                ErrorCode.INVALID_SQL, "the %s at position %d never ends. Close it.".formatted(thing, start + 1));
    }
}
