package io.tarn.cdc.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.CollationNameContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.CreateTableOptionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.IdentifierContext;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Collation;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** The engine and the default collation that a statement gives a table. */
final class OptionClauses {
    /** Engines that hold the rows they are given, and no others. */
    private static final List<String> ORDINARY_ENGINES = List.of(TableDefinition.INNODB, "MyISAM", "Aria", "MEMORY");

    private final boolean mariadb;
    private @Nullable String engine;
    private @Nullable String characterSet;
    private @Nullable String collation;
    private boolean converts;

    OptionClauses(boolean mariadb) {
        this.mariadb = mariadb;
    }

    /** The collation that these clauses name, or the inherited one if there are none. */
    static @Nullable Collation resolve(
            @Nullable String characterSet, @Nullable String collation, @Nullable Collation inherited, boolean mariadb) {
        if ("DEFAULT".equalsIgnoreCase(characterSet) || "DEFAULT".equalsIgnoreCase(collation)) {
            throw new Unsure("it names a default character set");
        }
        var base = characterSet == null ? inherited : Collation.defaultOf(characterSet, mariadb);
        if (collation == null) {
            return base;
        }
        boolean fitsAnySet = collation.toLowerCase(Locale.ROOT).startsWith("uca");
        if (fitsAnySet && base == null) {
            return null;
        }
        return Collation.named(fitsAnySet ? requireNonNull(base).characterSet() + "_" + collation : collation);
    }

    void add(CreateTableOptionContext option) {
        if (option.ENGINE_SYMBOL() != null) {
            var named = option.engineRef().getText();
            engine = ORDINARY_ENGINES.stream()
                    .filter(named::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() -> new Unsure("its engine may not keep the rows it is given"));
        } else if (option.UNION_SYMBOL() != null) {
            throw new Unsure("it merges other tables");
        } else if (converts && (option.defaultCharset() != null || option.defaultCollation() != null)) {
            throw new Unsure("it converts text and sets a default character set at once");
        } else if (option.defaultCharset() != null) {
            characterSet = option.defaultCharset().charsetName().getText();
        } else if (option.defaultCollation() != null) {
            collation = option.defaultCollation().collationName().getText();
        } else if (option.getChild(0) instanceof IdentifierContext name && option.EQUAL_OPERATOR() == null) {
            // The grammar takes any two words for an option of some engine, DISCARD TABLESPACE too.
            if (!Set.of("remove", "algorithm").contains(Grammar.keyword(name.getStart()))) {
                throw new Unsure("one of its clauses may replace the table's rows");
            }
        }
    }

    void convertTo(@Nullable ParserRuleContext characterSet, @Nullable CollationNameContext collation) {
        converts = true;
        this.characterSet = characterSet == null ? "DEFAULT" : characterSet.getText();
        this.collation = collation == null ? null : collation.getText();
    }

    boolean converts() {
        return converts;
    }

    String engine(String inherited) {
        return requireNonNullElse(engine, inherited);
    }

    @Nullable
    Collation collation(@Nullable Collation inherited) {
        return resolve(characterSet, collation, inherited, mariadb);
    }
}
