package io.tarn.cdc.ddl;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Dialect;
import java.util.function.Function;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** All that a statement's meaning depends on. */
record Context(LoggedStatement statement, Dialect dialect, Function<SourceName, @Nullable TableDefinition> known) {
    boolean mariadb() {
        return dialect.mariadb();
    }

    SourceName name(String database, String table) {
        return SourceName.folded(database, table, dialect);
    }

    SourceName name(Words words, int index) {
        return words.get(index + 1).is(".")
                ? name(words.get(index).text(), words.get(index + 2).text())
                : name(statement.defaultDatabase(), words.get(index).text());
    }

    SourceName name(ParserRuleContext table, String defaultDatabase) {
        boolean qualified = table.getStop().getTokenIndex() - table.getStart().getTokenIndex() == 2;
        return name(
                qualified ? table.getStart().getText() : defaultDatabase,
                table.getStop().getText());
    }
}
