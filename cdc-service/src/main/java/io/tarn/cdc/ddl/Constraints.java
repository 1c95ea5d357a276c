package io.tarn.cdc.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.CheckOrReferencesContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.KeyListWithExpressionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.KeyPartOrExpressionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.ReferencesContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TableConstraintDefContext;
import io.tarn.cdc.schema.ForeignKey;
import io.tarn.cdc.schema.ForeignKey.Action;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.schema.UniqueIndex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** The unique indexes and foreign keys that one statement adds to a table. */
final class Constraints {
    private final Context context;
    private final SourceName table;
    private final List<UniqueIndex> indexes = new ArrayList<>();
    private final List<ForeignKey> foreignKeys = new ArrayList<>();
    private long lastGeneratedNumber;

    Constraints(Context context, SourceName table, List<ForeignKey> existing) {
        this.context = context;
        this.table = table;
        var generated = Pattern.compile(Pattern.quote(table.table() + ForeignKey.GENERATED_INFIX) + "([1-9]\\d{0,9})");
        lastGeneratedNumber = existing.stream()
                .map(key -> generated.matcher(key.name()))
                .filter(Matcher::matches)
                .mapToLong(name -> Long.parseLong(name.group(1)))
                .max()
                .orElse(0);
    }

    void add(ColumnClause column, @Nullable CheckOrReferencesContext trailer) {
        var columns = List.of(column.name());
        if (column.isPrimaryKey()) {
            indexes.add(new UniqueIndex(UniqueIndex.PRIMARY, columns, false));
        }
        if (column.isUnique()) {
            indexes.add(unnamed(columns));
        }
        if (trailer != null && trailer.references() != null) {
            if (!context.mariadb()) {
                throw new Unsure("REFERENCES on a column makes a foreign key in MySQL 9 but not in 8");
            }
            foreignKeys.add(foreignKey(null, columns, trailer.references()));
        }
    }

    void add(TableConstraintDefContext constraint) {
        var name = constraint.constraintName() == null
                ? null
                : text(constraint.constraintName().identifier());
        if (constraint.FOREIGN_SYMBOL() != null) {
            var columns = constraint.keyList().keyPart().stream()
                    .map(part -> part.identifier().getText())
                    .toList();
            var named = name == null && context.mariadb() ? text(constraint.indexName()) : name;
            foreignKeys.add(foreignKey(named, columns, constraint.references()));
        } else if (constraint.PRIMARY_SYMBOL() != null) {
            indexes.add(new UniqueIndex(UniqueIndex.PRIMARY, columns(constraint.keyListWithExpression()), false));
        } else if (constraint.UNIQUE_SYMBOL() != null) {
            var own = constraint.indexNameAndType() == null
                    ? null
                    : text(constraint.indexNameAndType().indexName());
            addUnique(own == null ? name : own, constraint.keyListWithExpression());
        }
    }

    void addUnique(@Nullable String name, KeyListWithExpressionContext parts) {
        if (parts.keyPartOrExpression().stream().allMatch(Constraints::isWholeColumn)) {
            indexes.add(name == null ? unnamed(columns(parts)) : new UniqueIndex(name, columns(parts), false));
        }
    }

    /** The table with these constraints added. The columns of a primary key become NOT NULL. */
    TableDefinition addTo(TableDefinition base) {
        var allIndexes = new ArrayList<>(base.uniqueIndexes());
        indexes.forEach(index ->
                allIndexes.add(new UniqueIndex(index.name(), spelled(index.columns(), base), index.guessedName())));
        var primary = allIndexes.stream()
                .filter(UniqueIndex::isPrimary)
                .flatMap(index -> index.columns().stream())
                .toList();
        var columns = base.columns().stream()
                .map(column -> primary.contains(column.name()) ? column.required() : column)
                .toList();
        var allKeys = new ArrayList<>(base.foreignKeys());
        if (base.engine().equals(TableDefinition.INNODB)) {
            foreignKeys.forEach(key -> allKeys.add(spelled(key, base)));
        }
        allKeys.sort(Comparator.comparing(ForeignKey::name));
        return new TableDefinition(
                table, columns, allIndexes, List.copyOf(allKeys), base.engine(), base.collation(), base.hashColumns());
    }

    private ForeignKey spelled(ForeignKey key, TableDefinition own) {
        var parent = key.parent().equals(table) ? own : context.known().apply(key.parent());
        return key.withColumns(spelled(key.columns(), own))
                .withParent(key.parent(), parent == null ? key.parentColumns() : spelled(key.parentColumns(), parent));
    }

    private static List<String> spelled(List<String> columns, TableDefinition owner) {
        if (columns.stream().anyMatch(column -> owner.indexOf(column) < 0)) {
            throw new Unsure("a key names a column that is not known");
        }
        return columns.stream()
                .map(column -> owner.columns().get(owner.indexOf(column)).name())
                .toList();
    }

    private ForeignKey foreignKey(@Nullable String name, List<String> columns, ReferencesContext references) {
        if (references.identifierListWithParentheses() == null) {
            throw new Unsure("a foreign key does not name its parent's columns");
        }
        return new ForeignKey(
                name == null ? generatedName() : name,
                columns,
                context.name(references.tableRef(), table.database()),
                references.identifierListWithParentheses().identifierList().identifier().stream()
                        .map(ParserRuleContext::getText)
                        .toList(),
                action(references, "delete"),
                action(references, "update"));
    }

    private String generatedName() {
        lastGeneratedNumber++;
        return table.table() + ForeignKey.GENERATED_INFIX + lastGeneratedNumber;
    }

    private static Action action(ReferencesContext references, String event) {
        for (var option : references.deleteOption()) {
            if (references
                    .getChild(references.children.indexOf(option) - 1)
                    .getText()
                    .equalsIgnoreCase(event)) {
                return option.nullLiteral() == null ? Action.of(option.getText()) : Action.SET_NULL;
            }
        }
        return Action.NONE;
    }

    private static UniqueIndex unnamed(List<String> columns) {
        var first = columns.getFirst();
        return new UniqueIndex(first.equalsIgnoreCase(UniqueIndex.PRIMARY) ? first + "_2" : first, columns, true);
    }

    private static boolean isWholeColumn(KeyPartOrExpressionContext part) {
        return part.keyPart() != null && part.keyPart().fieldLength() == null;
    }

    private static List<String> columns(KeyListWithExpressionContext parts) {
        return parts.keyPartOrExpression().stream()
                .map(part -> part.keyPart().identifier().getText())
                .toList();
    }

    private static @Nullable String text(@Nullable ParserRuleContext name) {
        return name == null ? null : name.getText();
    }
}
