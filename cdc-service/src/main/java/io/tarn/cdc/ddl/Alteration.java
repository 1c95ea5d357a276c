package io.tarn.cdc.ddl;

import static java.util.Objects.requireNonNull;

import io.debezium.ddl.parser.mysql.generated.MySqlLexer;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterListItemContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterPartitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.AlterTableContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CheckOrReferencesContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateIndexContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.StandaloneAlterCommandsContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TableConstraintDefContext;
import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.Column.Fallback;
import io.tarn.cdc.schema.Column.Generation;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.schema.UniqueIndex;
import io.tarn.cdc.type.Collation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.Trees;
import org.jspecify.annotations.Nullable;

/** Gathers the clauses of one statement that alters a table, and works out the table after it. */
final class Alteration {
    private final Context context;
    private final Grammar grammar;
    private final TableDefinition before;
    private final ColumnEdits columns;
    private final ConstraintEdits existing;
    private final Constraints added;
    private final OptionClauses options;

    private boolean changesRows;

    Alteration(Context context, Grammar grammar, TableDefinition before) {
        this.context = context;
        this.grammar = grammar;
        this.before = before;
        columns = new ColumnEdits(before);
        existing = new ConstraintEdits(before);
        added = new Constraints(context, before.name(), before.foreignKeys());
        options = new OptionClauses(context.mariadb());
    }

    void add(AlterTableContext alter) {
        var actions = alter.alterTableActions();
        if (actions != null && actions.standaloneAlterCommands() != null) {
            changesRows |= movesRows(actions.standaloneAlterCommands());
        }
        if (actions != null
                && actions.alterCommandList() != null
                && actions.alterCommandList().alterList() != null) {
            var clauses = actions.alterCommandList().alterList();
            clauses.alterListItem().forEach(this::addClause);
            clauses.createTableOptionsSpaceSeparated()
                    .forEach(group -> group.createTableOption().forEach(options::add));
        }
    }

    void add(CreateIndexContext index) {
        if (index.UNIQUE_SYMBOL() != null && !grammar.isConditional(index)) {
            added.addUnique(
                    index.indexName().getText(), index.createIndexTarget().keyListWithExpression());
        }
    }

    void dropIndex(String name) {
        existing.dropIndex(name);
    }

    void changesRows() {
        changesRows = true;
    }

    SchemaChange.Altered result() {
        var collation = options.collation(before.collation());
        if (options.converts()) {
            convertText(requireNonNull(collation));
        }
        var slots = columns.apply(collation);
        var newNames = new HashMap<String, String>();
        var formerNames = new LinkedHashMap<String, String>();
        var newColumns = new ArrayList<String>();
        for (var slot : slots) {
            var former = slot.former();
            if (former == null) {
                newColumns.add(slot.column().name());
            } else {
                newNames.put(former.name(), slot.column().name());
                formerNames.put(slot.column().name(), former.name());
            }
        }
        var after = added.addTo(new TableDefinition(
                before.name(),
                slots.stream()
                        .map(slot -> withRenamedInputs(slot.column(), newNames))
                        .toList(),
                existing.indexes(newNames, newColumns),
                existing.foreignKeys(newNames),
                options.engine(before.engine()),
                collation,
                before.hashColumns()));
        var proof = new RowProof(context.statement(), before, after);
        return new SchemaChange.Altered(
                before.name(), after, formerNames, !changesRows && proof.holdsFor(slots), proof.keepsUnmapped());
    }

    /** MariaDB lets a column be renamed under the expressions that read it. */
    private static Column withRenamedInputs(Column column, Map<String, String> newNames) {
        var renamed = newNames.entrySet().stream()
                .filter(names -> column.reads(names.getKey()))
                .map(Map.Entry::getValue);
        return column.withInputs(
                Stream.concat(column.inputs().stream(), renamed).distinct().toList());
    }

    private void convertText(Collation collation) {
        if (!columns.isEmpty()) {
            throw new Unsure("it converts the character set and changes columns at once");
        }
        for (var column : before.columns()) {
            var type = column.type()
                    .convertedTo(collation)
                    .orElseThrow(() -> new Unsure("it converts a column to another type"));
            columns.change(column, _ -> column.withType(type), null);
        }
    }

    /** Reorganizing a LIST partition silently drops the rows whose value is no longer listed. */
    private static boolean movesRows(StandaloneAlterCommandsContext command) {
        AlterPartitionContext partition = command.alterPartition();
        return switch (Grammar.keyword(command.getStart())) {
            case "add", "coalesce", "rebuild", "optimize", "analyze", "check", "secondary_load", "secondary_unload" ->
                false;
            case "reorganize" ->
                !Trees.findAllTokenNodes(partition, MySqlLexer.IN_SYMBOL).isEmpty();
            default -> true;
        };
    }

    private void addClause(AlterListItemContext clause) {
        var column = clause.columnInternalRef();
        if (column != null && clause.FOREIGN_SYMBOL() == null) {
            int index = before.indexOf(column.getText());
            if (index >= 0) {
                editColumn(clause, before.columns().get(index));
            } else if (!grammar.isConditional(clause)) {
                throw new Unsure("it names a column that is not known");
            }
            return;
        }
        switch (Grammar.keyword(clause.getStart())) {
            case "add" -> addElements(clause);
            case "drop" -> dropConstraint(clause);
            case "rename" -> {
                if (clause.indexRef() != null) {
                    existing.renameIndex(
                            clause.indexRef().getText(), clause.indexName().getText());
                }
            }
            case "convert" -> {
                options.convertTo(
                        clause.charsetName(),
                        clause.collate() == null ? null : clause.collate().collationName());
            }
            case "alter", "disable", "enable", "force", "order" -> {}
            default -> throw new Unsure("one of its clauses is not known");
        }
    }

    private void editColumn(AlterListItemContext clause, Column former) {
        var name = clause.identifier() == null
                ? clause.columnInternalRef().getText()
                : clause.identifier().getText();
        switch (Grammar.keyword(clause.getStart())) {
            case "drop" -> columns.drop(former);
            case "rename" -> columns.change(former, _ -> former.withName(name), null);
            case "alter" -> {
                if (clause.DEFAULT_SYMBOL() != null) {
                    var fallback = clause.DROP_SYMBOL() == null
                            ? ColumnClause.fallback(clause.signedLiteralOrNull(), former.type())
                            : Fallback.NULL;
                    columns.change(former, _ -> former.withFallback(fallback), null);
                }
            }
            default -> {
                var column = new ColumnClause(context, name, clause.fieldDefinition());
                columns.change(former, column::column, clause.place());
                added.add(column, null);
                changesRows |= former.generation() != Generation.NONE
                        || clause.fieldDefinition().AS_SYMBOL() != null
                        || (column.type().isZeroFilled()
                                && !before.computedFrom(List.of(former.name())).isEmpty());
            }
        }
    }

    private void addElements(AlterListItemContext clause) {
        if (clause.fieldDefinition() != null) {
            addColumn(
                    clause,
                    new ColumnClause(context, clause.identifier().getText(), clause.fieldDefinition()),
                    clause.checkOrReferences());
        } else if (clause.tableConstraintDef() != null) {
            addConstraint(clause, clause.tableConstraintDef());
        } else {
            for (var element : clause.tableElementList().tableElement()) {
                var definition = element.columnDefinition();
                if (definition == null) {
                    addConstraint(clause, element.tableConstraintDef());
                } else {
                    var column =
                            new ColumnClause(context, definition.columnName().getText(), definition.fieldDefinition());
                    addColumn(clause, column, definition.checkOrReferences());
                }
            }
        }
    }

    private void addColumn(
            AlterListItemContext clause, ColumnClause column, @Nullable CheckOrReferencesContext trailer) {
        if (!grammar.isConditional(clause) || before.indexOf(column.name()) < 0) {
            columns.add(column::column, clause.place());
            added.add(column, trailer);
        }
    }

    /** Whether an index of the same name exists is not known, so a conditional one is not counted on. */
    private void addConstraint(AlterListItemContext clause, TableConstraintDefContext constraint) {
        if (!grammar.isConditional(clause)) {
            added.add(constraint);
        } else if (constraint.FOREIGN_SYMBOL() != null
                || (constraint.PRIMARY_SYMBOL() != null && !existing.keepsPrimaryKey())) {
            throw new Unsure("it adds a key that may exist");
        }
    }

    private void dropConstraint(AlterListItemContext clause) {
        var name = clause.getStop().getText();
        if (clause.FOREIGN_SYMBOL() != null) {
            if (!existing.dropForeignKey(name) && !grammar.isConditional(clause)) {
                throw new Unsure("it drops a foreign key that is not known");
            }
        } else if (clause.PRIMARY_SYMBOL() != null) {
            existing.dropIndex(UniqueIndex.PRIMARY);
        } else if (clause.indexRef() != null
                || (clause.CONSTRAINT_SYMBOL() != null && !existing.dropForeignKey(name))) {
            existing.dropIndex(name);
        }
    }
}
