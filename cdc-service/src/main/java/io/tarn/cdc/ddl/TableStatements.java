package io.tarn.cdc.ddl;

import static java.util.Objects.requireNonNull;

import io.debezium.ddl.parser.mysql.generated.MySqlParser;
import io.tarn.cdc.ddl.SchemaChange.Created;
import io.tarn.cdc.ddl.SchemaChange.Dropped;
import io.tarn.cdc.ddl.SchemaChange.Renamed;
import io.tarn.cdc.ddl.SchemaChange.Unknown;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Collation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The statements that define a table. The tables they name are found by their words, so that these are known even when
 * the grammar rejects the rest.
 *
 * @param start the index of the statement's verb
 * @param object the index of the word that says what it acts on, such as TABLE
 */
record TableStatements(Context context, Words words, int start, int object) {
    private static final Logger LOG = LoggerFactory.getLogger(TableStatements.class);

    List<SchemaChange> create(Function<String, @Nullable Collation> databaseCollation) {
        var name = context.name(words, tableIndex());
        var created = new Created(
                name, definition(name, databaseCollation), words.get(object + 1).is("IF"));
        return words.get(start + 1).is("OR") ? List.of(new Dropped(name), created) : List.of(created);
    }

    private @Nullable TableDefinition definition(
            SourceName name, Function<String, @Nullable Collation> databaseCollation) {
        try {
            var grammar = grammar();
            return new Creation(context, name).define(grammar.parse(MySqlParser::createTable), databaseCollation);
        } catch (RuntimeException e) {
            LOG.debug("The definition of {} is left to the server: {}", name, reason(e));
            return null;
        }
    }

    List<SchemaChange> alter() {
        int table = tableIndex();
        var name = context.name(words, table);
        int firstClause = table + (words.get(table + 1).is(".") ? 3 : 1);
        int newName = newNameIndex(firstClause);
        boolean onlyRenames =
                newName > 0 && newName <= firstClause + 2 && !words.has(words.find(newName, ",", "PARTITION"));
        var changes = new ArrayList<SchemaChange>();
        if (!onlyRenames) {
            changes.add(altered(name, (grammar, alteration) -> alteration.add(grammar.parse(MySqlParser::alterTable))));
        }
        int partner = words.find(firstClause, "TABLE") + 1;
        if (words.has(partner)) {
            changes.add(new Unknown(context.name(words, partner), "it traded rows with a partition of " + name));
        }
        if (newName > 0 && !context.name(words, newName).equals(name)) {
            changes.add(new Renamed(name, context.name(words, newName)));
        }
        return changes;
    }

    /** Of the last RENAME that applies to the table itself; -1 if there is none. */
    private int newNameIndex(int firstClause) {
        int found = -1;
        for (int at = words.find(firstClause, "RENAME"); words.has(at); at = words.find(at + 1, "RENAME")) {
            if (!words.get(at + 1).is("COLUMN", "INDEX", "KEY")) {
                found = words.skip(at + 1, "TO", "AS", "=");
            }
        }
        return found;
    }

    /** Any other CREATE changes no table, and neither does an index that is not unique. */
    List<SchemaChange> createIndex() {
        int index = words.skip(object, "UNIQUE", "FULLTEXT", "SPATIAL");
        boolean replaces = words.get(start + 1).is("OR");
        if (!words.get(index).is("INDEX") || !(replaces || words.get(object).is("UNIQUE"))) {
            return List.of();
        }
        return List.of(altered(indexedTable(), (grammar, alteration) -> {
            if (replaces) {
                alteration.dropIndex(words.get(index + 1).text());
            }
            alteration.add(grammar.parse(MySqlParser::createIndex));
        }));
    }

    List<SchemaChange> dropIndex() {
        var index = words.get(words.skip(object + 1, "IF", "EXISTS")).text();
        return List.of(altered(indexedTable(), (_, alteration) -> alteration.dropIndex(index)));
    }

    private SchemaChange altered(SourceName name, BiConsumer<Grammar, Alteration> clauses) {
        var before = context.known().apply(name);
        if (before == null) {
            return new Unknown(name, "it was altered while its definition was not known");
        }
        try {
            var grammar = grammar();
            var alteration = new Alteration(context, grammar, before);
            clauses.accept(grammar, alteration);
            if (words.find(start, "IGNORE") < object) {
                alteration.changesRows();
            }
            return alteration.result();
        } catch (RuntimeException e) {
            return new Unknown(name, "a statement altered it, and " + reason(e));
        }
    }

    private Grammar grammar() {
        if (context.mariadb()
                && (SqlMode.ORACLE.isOn(context.statement()) || SqlMode.MAXDB.isOn(context.statement()))) {
            throw new Unsure("its sql_mode imitates another database");
        }
        return new Grammar(words, object, context.mariadb());
    }

    /** The message of any other failure might quote the statement. */
    private static String reason(RuntimeException failure) {
        return failure instanceof Unsure
                ? requireNonNull(failure.getMessage())
                : "reading it failed with " + failure.getClass().getSimpleName();
    }

    private int tableIndex() {
        return words.skip(object + 1, "IF", "NOT", "EXISTS");
    }

    private SourceName indexedTable() {
        return context.name(words, words.find(object, "ON") + 1);
    }
}
