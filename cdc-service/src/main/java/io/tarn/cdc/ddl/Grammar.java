package io.tarn.cdc.ddl;

import static java.util.stream.Collectors.joining;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.ExprWithParenthesesContext;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Parses one statement with Oracle's grammar of MySQL. Expressions are the slowest part of the
 * grammar, so each becomes one token that lists its names. MariaDB's common additions are put in MySQL's words.
 */
final class Grammar {
    private static final int SERVER_VERSION = 90_600;
    private static final String NAME_SEPARATOR = "\0";
    private static final String[] BEFORE_EXPRESSION = {"DEFAULT", "AS", "CHECK", "(", ","};
    private static final String[] RESERVED_BY_MYSQL_ONLY = {
        "EMPTY", "FUNCTION", "GROUPS", "LAG", "LEAD", "RANK", "ROW", "SYSTEM", "WINDOW"
    };

    private final Words words;
    private final boolean mariadb;
    private final MySqlLexer lexer = new MySqlLexer(CharStreams.fromString(""));
    private final List<Token> tokens = new ArrayList<>();
    private final BitSet afterCondition = new BitSet();

    /** Takes the words from the index on. */
    Grammar(Words words, int from, boolean mariadb) {
        this.words = words;
        this.mariadb = mariadb;
        lexer.serverVersion = SERVER_VERSION;
        lexer.removeErrorListeners();
        int index = from;
        while (words.has(index) && !words.get(index).is(";")) {
            index += translate(index);
        }
    }

    /** @throws Unsure unless the rule matches all the words */
    <T> T parse(Function<MySqlParser, T> rule) {
        for (var mode : List.of(PredictionMode.SLL, PredictionMode.LL)) {
            var parser = new MySqlParser(new CommonTokenStream(new ListTokenSource(tokens)));
            parser.serverVersion = SERVER_VERSION;
            parser.sqlModes = Set.of();
            parser.removeErrorListeners();
            parser.setErrorHandler(new BailErrorStrategy());
            parser.getInterpreter().setPredictionMode(mode);
            var tree = parseAll(parser, rule);
            if (tree != null) {
                return tree;
            }
        }
        throw new Unsure("its syntax is not in Tarn's grammar");
    }

    private static <T> @Nullable T parseAll(MySqlParser parser, Function<MySqlParser, T> rule) {
        try {
            var tree = rule.apply(parser);
            return parser.getCurrentToken().getType() == Token.EOF ? tree : null;
        } catch (ParseCancellationException _) {
            return null;
        }
    }

    /** Whether the clause had MariaDB's IF EXISTS or IF NOT EXISTS. */
    boolean isConditional(ParserRuleContext clause) {
        int next = afterCondition.nextSetBit(clause.getStart().getTokenIndex());
        return next >= 0 && next <= clause.getStop().getTokenIndex();
    }

    /** The words of an expression that may be names. */
    static List<String> names(ExprWithParenthesesContext expression) {
        return List.of(expression.expr().getText().split(NAME_SEPARATOR, -1));
    }

    /** The keyword that the token stands for, in lower case: {@code int} for INTEGER. */
    static String keyword(Token token) {
        return MySqlLexer.VOCABULARY
                .getSymbolicName(token.getType())
                .replace("_SYMBOL", "")
                .toLowerCase(Locale.ROOT);
    }

    /** Returns how many words it took. */
    private int translate(int index) {
        var word = words.get(index);
        if (word.is("(") && index > 0 && words.get(index - 1).is(BEFORE_EXPRESSION)) {
            add(MySqlLexer.OPEN_PAR_SYMBOL, "(");
            int end = words.find(index + 1, ")");
            add(
                    MySqlLexer.INT_NUMBER,
                    IntStream.range(index, end)
                            .mapToObj(words::get)
                            .filter(Word::mayBeName)
                            .map(Word::text)
                            .distinct()
                            .collect(joining(NAME_SEPARATOR)));
            add(MySqlLexer.CLOSE_PAR_SYMBOL, ")");
            return end + 1 - index;
        }
        if (mariadb && word.is("IF")) {
            afterCondition.set(tokens.size());
            return words.get(index + 1).is("NOT") ? 3 : 2;
        }
        if (mariadb && word.is("NOT") && words.get(index + 1).is("IGNORED")) {
            add(MySqlLexer.VISIBLE_SYMBOL, "VISIBLE");
            return 2;
        }
        add(type(word, words.get(index + 1)), word.text());
        return 1;
    }

    private int type(Word word, Word next) {
        if (mariadb && word.is("UUID", "INET4", "INET6")) {
            return MySqlLexer.JSON_SYMBOL;
        }
        if (mariadb && word.is("IGNORED")) {
            return MySqlLexer.INVISIBLE_SYMBOL;
        }
        if (mariadb && word.is("PERSISTENT")) {
            return MySqlLexer.STORED_SYMBOL;
        }
        if (word.kind() == Word.Kind.NAME || (mariadb && word.is(RESERVED_BY_MYSQL_ONLY))) {
            return MySqlLexer.BACK_TICK_QUOTED_ID;
        }
        return switch (word.kind()) {
            case STRING -> MySqlLexer.SINGLE_QUOTED_TEXT;
            case BYTES -> MySqlLexer.HEX_NUMBER;
            default -> isIntroducer(word, next) ? MySqlLexer.UNDERSCORE_CHARSET : lex(word.text(), next.is("("));
        };
    }

    private static boolean isIntroducer(Word word, Word next) {
        return word.text().startsWith("_") && (next.kind() == Word.Kind.STRING || next.kind() == Word.Kind.BYTES);
    }

    /** Some words are keywords only before a bracket. */
    private int lex(String word, boolean beforeBracket) {
        lexer.setInputStream(CharStreams.fromString(word + (beforeBracket ? "(" : " ")));
        var token = lexer.nextToken();
        return word.equals(token.getText()) ? token.getType() : MySqlLexer.IDENTIFIER;
    }

    private void add(int type, String text) {
        tokens.add(new CommonToken(type, text));
    }
}
