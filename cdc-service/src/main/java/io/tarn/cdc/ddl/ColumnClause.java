package io.tarn.cdc.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.ColumnAttributeContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldDefinitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.SignedLiteralOrNullContext;
import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.Column.Fallback;
import io.tarn.cdc.schema.Column.Generation;
import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.LabelledType;
import io.tarn.cdc.type.MysqlType;
import io.tarn.common.batch.DataType;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A column's definition in a statement. */
record ColumnClause(Context context, String name, FieldDefinitionContext field) {
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?");

    Column column(@Nullable Collation tableCollation) {
        var type = type().resolve(collate(), tableCollation);
        boolean legacyTimestamp = type.lakeType() == DataType.Primitive.TIMESTAMPTZ
                && !context.statement().explicitTimestampDefaults();
        boolean autoIncrement = type().isSerial();
        boolean nullable = !autoIncrement && !legacyTimestamp;
        var fallback = Fallback.NULL;
        for (var attribute : field.columnAttribute()) {
            if (attribute.AUTO_INCREMENT_SYMBOL() != null || attribute.SERIAL_SYMBOL() != null) {
                autoIncrement = true;
                nullable = false;
            } else if (attribute.nullLiteral() != null) {
                nullable = attribute.NOT_SYMBOL() == null;
            } else if (attribute.DEFAULT_SYMBOL() != null) {
                var value = attribute.nowOrSignedLiteral();
                fallback = fallback(value == null ? null : value.signedLiteralOrNull(), type);
            }
        }
        var inputs = field.AS_SYMBOL() == null ? List.<String>of() : Grammar.names(field.exprWithParentheses());
        return new Column(name, type, nullable, generation(), inputs, fallback, autoIncrement);
    }

    /** @param value null for an expression */
    static Fallback fallback(@Nullable SignedLiteralOrNullContext value, MysqlType type) {
        if (value == null) {
            return Fallback.UNCERTAIN;
        }
        var text = value.getText();
        return switch (Grammar.keyword(value.getStart())) {
            case "null" -> Fallback.NULL;
            case "single_quoted_text" ->
                text.contains("?") || text.startsWith("b'") ? Fallback.UNCERTAIN : Fallback.of(text);
            case "true" -> number("1", type);
            case "false" -> number("0", type);
            case "int_number", "long_number", "ulonglong_number", "decimal_number", "minus_operator" ->
                number(text, type);
            default -> Fallback.UNCERTAIN;
        };
    }

    /** To an ENUM, a number is a place in its list. */
    private static Fallback number(String text, MysqlType type) {
        return type instanceof LabelledType || !PLAIN_NUMBER.matcher(text).matches()
                ? Fallback.UNCERTAIN
                : Fallback.of(text);
    }

    boolean isPrimaryKey() {
        return has(attribute -> attribute.KEY_SYMBOL() != null && attribute.UNIQUE_SYMBOL() == null);
    }

    boolean isUnique() {
        return type().isSerial()
                || has(attribute -> attribute.UNIQUE_SYMBOL() != null || attribute.SERIAL_SYMBOL() != null);
    }

    TypeClause type() {
        return new TypeClause(context, field.dataType());
    }

    private boolean has(Predicate<ColumnAttributeContext> attribute) {
        return field.columnAttribute().stream().anyMatch(attribute);
    }

    private Generation generation() {
        if (field.AS_SYMBOL() == null) {
            return Generation.NONE;
        }
        return field.STORED_SYMBOL() == null ? Generation.VIRTUAL : Generation.STORED;
    }

    private @Nullable String collate() {
        return Stream.concat(
                        Stream.of(field.collate()),
                        field.columnAttribute().stream().map(ColumnAttributeContext::collate))
                .filter(Objects::nonNull)
                .map(collate -> collate.collationName().getText())
                .findFirst()
                .orElse(null);
    }
}
