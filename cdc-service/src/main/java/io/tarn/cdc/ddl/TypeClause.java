package io.tarn.cdc.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DataTypeContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TextStringContext;
import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.DeclaredType;
import io.tarn.cdc.type.MysqlType;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Trees;
import org.jspecify.annotations.Nullable;

/** A column's type as a statement spells it, with all of MySQL's synonyms. */
record TypeClause(Context context, DataTypeContext clause) {

    /** @param collate the column's COLLATE clause */
    MysqlType resolve(@Nullable String collate, @Nullable Collation tableCollation) {

        var collation = collation(collate, tableCollation);

        var options = clause.fieldOptions();
        boolean unsigned = isSerial()
                || isZeroFilled()
                || (options != null && !options.UNSIGNED_SYMBOL().isEmpty());
        var sizes = Trees.findAllTokenNodes(clause, MySqlLexer.INT_NUMBER).stream()
                .map(ParseTree::getText)
                .map(Integer::valueOf)
                .toList();
        if (sizes.isEmpty() && clause.fieldLength() != null) {
            throw new Unsure("a length is not a plain number");
        }
        return new DeclaredType(name(), sizes, unsigned, collation, labels(collation))
                .resolve(context.mariadb())
                .orElseThrow(() -> new Unsure("a column's type or character set is not known"));
    }

    boolean isSerial() {
        return clause.SERIAL_SYMBOL() != null;
    }

    boolean isZeroFilled() {
        return clause.fieldOptions() != null
                && !clause.fieldOptions().ZEROFILL_SYMBOL().isEmpty();
    }

    private String name() {
        var first = Grammar.keyword(clause.getStart());
        boolean varying = clause.VARYING_SYMBOL() != null || clause.VARCHAR_SYMBOL() != null;
        return switch (first) {
            case "char", "nchar", "national" -> varying ? "varchar" : "char";
            case "nvarchar" -> "varchar";
            case "long" -> clause.VARBINARY_SYMBOL() == null ? "mediumtext" : "mediumblob";
            case "real" -> SqlMode.REAL_AS_FLOAT.isOn(context.statement()) ? "float" : "double";
            case "numeric", "fixed" -> "decimal";
            case "bool", "boolean" -> "tinyint";
            case "serial" -> "bigint";
            case "json" -> clause.getStart().getText().toLowerCase(Locale.ROOT);
            default -> first;
        };
    }

    private @Nullable Collation collation(@Nullable String collate, @Nullable Collation tableCollation) {
        var collation = OptionClauses.resolve(characterSet(), collate, tableCollation, context.mariadb());
        return collation != null && collate == null && comparesByCode() ? collation.byCode() : collation;
    }

    private @Nullable String characterSet() {
        var named = clause.charsetWithOptBinary();
        if (named == null) {
            return Set.of("nchar", "national", "nvarchar").contains(Grammar.keyword(clause.getStart()))
                    ? "utf8mb3"
                    : null;
        }
        if (named.ascii() != null) {
            return "latin1";
        }
        if (named.unicode() != null) {
            return "ucs2";
        }
        if (named.BYTE_SYMBOL() != null) {
            return "binary";
        }
        return named.charsetName() == null ? null : named.charsetName().getText();
    }

    /** The attribute BINARY, which is not the character set of that name. */
    private boolean comparesByCode() {
        var named = clause.charsetWithOptBinary();
        ParserRuleContext owner = named == null
                ? clause
                : named.ascii() != null ? named.ascii() : named.unicode() != null ? named.unicode() : named;
        return owner.getToken(MySqlLexer.BINARY_SYMBOL, 0) != null;
    }

    private List<String> labels(@Nullable Collation collation) {
        if (clause.stringList() == null || collation == null) {
            return List.of();
        }
        return clause.stringList().textString().stream()
                .map(label -> label(label, collation))
                .toList();
    }

    /** The server drops the spaces at the end of a label. */
    private static String label(TextStringContext label, Collation collation) {
        var text = label.getText();
        if (label.textStringLiteral() == null
                || !collation.holds(text)
                || (collation.isBinary() && !text.matches("[!-~]*"))) {
            throw new Unsure("a label may not be stored as it is written");
        }
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }
}
