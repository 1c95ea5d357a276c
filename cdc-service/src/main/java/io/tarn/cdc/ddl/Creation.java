package io.tarn.cdc.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateTableContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateTableOptionsEtcContext;
import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Collation;
import io.tarn.cdc.type.LabelledType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table that a CREATE TABLE makes. */
record Creation(Context context, SourceName name) {
    /** @throws Unsure unless the statement says all about the table, and leaves it empty */
    TableDefinition define(CreateTableContext create, Function<String, @Nullable Collation> databaseCollation) {
        if (create.LIKE_SYMBOL() != null) {
            return like(context.name(create.tableRef(), context.statement().defaultDatabase()));
        }
        var options = options(create.createTableOptionsEtc());
        var collation = options.collation(databaseCollation.apply(name.database()));
        if (collation == null) {
            throw new Unsure("its database's character set is not known");
        }
        var columns = new ArrayList<Column>();
        var constraints = new Constraints(context, name, List.of());
        for (var element : create.tableElementList().tableElement()) {
            var definition = element.columnDefinition();
            if (definition == null) {
                constraints.add(element.tableConstraintDef());
            } else {
                var clause = new ColumnClause(context, definition.columnName().getText(), definition.fieldDefinition());
                columns.add(withCertainLabels(clause.column(collation)));
                constraints.add(clause, definition.checkOrReferences());
            }
        }
        var engine = options.engine(TableDefinition.INNODB);
        return constraints.addTo(new TableDefinition(name, columns, List.of(), List.of(), engine, collation, 0));
    }

    private TableDefinition like(SourceName modelName) {
        var model = context.known().apply(modelName);
        if (model == null) {
            throw new Unsure("its model is not known");
        }
        return model.withForeignKeys(List.of()).renamed(name);
    }

    private OptionClauses options(@Nullable CreateTableOptionsEtcContext trailer) {
        var options = new OptionClauses(context.mariadb());
        if (trailer != null
                && trailer.createPartitioningEtc() != null
                && trailer.createPartitioningEtc().duplicateAsQe() != null) {
            throw new Unsure("a query fills it");
        }
        if (trailer != null && trailer.createTableOptions() != null) {
            trailer.createTableOptions().createTableOption().forEach(options::add);
        }
        return options;
    }

    /** The server writes some CREATE statements itself, with a question mark for what utf8mb3 cannot hold. */
    private static Column withCertainLabels(Column column) {
        if (column.type() instanceof LabelledType type
                && type.labels().stream().anyMatch(label -> label.contains("?"))) {
            throw new Unsure("a label may not be logged as it is stored");
        }
        return column;
    }
}
