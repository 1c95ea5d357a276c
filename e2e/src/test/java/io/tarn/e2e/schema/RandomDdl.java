package io.tarn.e2e.schema;

import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.schema.SourceTable.Part;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Statements that change a table. The server refuses some of them. */
final class RandomDdl {
    private final Dice dice;
    private final RandomTypes types;
    private int names;

    RandomDdl(Dice dice) {
        this.dice = dice;
        types = new RandomTypes(dice);
    }

    String create(String table) {
        var key = dice.pick(
                "id INT PRIMARY KEY",
                "id BIGINT UNSIGNED, PRIMARY KEY (id)",
                "id INT AUTO_INCREMENT KEY",
                "id INT",
                "id INT NOT NULL UNIQUE",
                "id VARCHAR(20), part SMALLINT, CONSTRAINT PRIMARY KEY (part, id DESC)",
                "id DATETIME NOT NULL, UNIQUE KEY by_id (id)");
        var columns = dice.joined(dice.between(2, 6), ", ", () -> newName() + " " + types.any() + attributes());
        return "CREATE TABLE %s (%s, %s)%s"
                .formatted(
                        table,
                        key,
                        columns,
                        dice.pick("", " CHARSET utf8mb4", " DEFAULT CHARACTER SET = latin1", " COLLATE utf8mb3_bin"));
    }

    /** In a session with strict defaults, none of these needs a reload. */
    String inPlace(SourceTable table) {
        var column = dice.pick(table.columns());
        var other = dice.pick(table.columns());
        boolean free = !column.name().equals("id")
                && !column.name().equals("part")
                && !column.isGenerated()
                && column.extra().isEmpty();
        return "ALTER TABLE " + table.name() + " "
                + switch (dice.between(0, free ? 11 : 5)) {
                    case 0, 1 ->
                        "ADD " + dice.maybe(2, "COLUMN ") + newName() + " " + types.plain()
                                + dice.maybe(3, " DEFAULT NULL") + place(other);
                    case 2 -> "ADD INDEX " + newName() + " (" + column.quoted() + ")";
                    case 3 ->
                        dice.pick(
                                "FORCE",
                                "ENGINE = InnoDB",
                                "COMMENT 'DROP id'",
                                "ROW_FORMAT = DYNAMIC, STATS_PERSISTENT = 1",
                                "CHARSET latin1",
                                "CHARSET utf8mb4");
                    case 4 -> "ALTER " + column.quoted() + dice.pick(" SET DEFAULT 1", " DROP DEFAULT");
                    case 5 ->
                        dice.pick(
                                "PARTITION BY KEY () PARTITIONS 3",
                                "REMOVE PARTITIONING",
                                "COALESCE PARTITION 1",
                                "ADD CHECK (1 < 2)");
                    case 6 -> "DROP " + column.quoted();
                    case 7 -> "RENAME COLUMN " + column.quoted() + " TO " + newName();
                    default ->
                        dice.pick("MODIFY " + column.quoted(), "CHANGE " + column.quoted() + " " + newName()) + " "
                                + widened(column, table) + place(other);
                };
    }

    /** Some widenings would change what a generated column computes. */
    private String widened(Part column, SourceTable table) {
        var declared = column.declared();
        if (declared.startsWith("enum") || declared.startsWith("set")) {
            boolean certain = declared.matches("[ -~&&[^?]]*")
                    && !declared.matches(".*[(,]''[,)].*")
                    && column.collation().matches("(utf8|latin1).*");
            return certain
                    ? declared.replaceFirst("\\)$", ",'new" + names + "')") + " COLLATE " + column.collation()
                    : "refused";
        }
        boolean computed = table.columns().stream().anyMatch(Part::isGenerated);
        var wider = switch (column.type()) {
            case "tinyint", "smallint", "mediumint", "int" ->
                declared.endsWith(")") || !declared.contains(" ") ? "BIGINT" : "INT UNSIGNED";
            case "float" -> computed ? declared : "DOUBLE";
            case "decimal" -> declared.replaceFirst("\\((\\d),", "(2$1,");
            case "char", "varchar" ->
                declared.contains("COMPRESSED") ? "refused" : dice.pick("VARCHAR(255)", "MEDIUMTEXT");
            case "tinytext", "text" -> "LONGTEXT";
            case "varbinary", "tinyblob", "blob" -> "MEDIUMBLOB";
            default -> declared;
        };
        return wider + (column.collation().equals("NULL") ? "" : " COLLATE " + column.collation()) + " NULL";
    }

    /** It copies the table, since MySQL 8.4.2 can corrupt one whose columns swap names in place, and 9.6.0 can crash
     * while it builds an index in place. */
    String anything(SourceTable table) {
        return switch (dice.between(0, 19)) {
            case 0 ->
                "CREATE UNIQUE INDEX " + indexName() + " ON " + table.name() + " ("
                        + dice.pick(table.columns()).quoted() + ") ALGORITHM = COPY";
            case 1 -> "DROP INDEX " + dice.pick(indexName(), "`PRIMARY`", "id", "by_id") + " ON " + table.name();
            default ->
                "ALTER TABLE " + table.name() + " ALGORITHM = COPY, "
                        + dice.joined(dice.pick(List.of(1, 1, 1, 2, 3)), ", ", () -> clause(table));
        };
    }

    private String clause(SourceTable table) {
        var column = dice.pick(table.columns());
        var other = dice.pick(table.columns());
        var name = dice.oneIn(4) ? other.quoted() : newName();
        var condition = Mysql.isMariadb() ? dice.maybe(3, "IF EXISTS ") : "";
        return switch (dice.between(0, 17)) {
            case 0, 1 ->
                "ADD " + condition.replace("IF", "IF NOT") + name + " " + types.any() + attributes() + place(column);
            case 2 ->
                "ADD " + name + " VARCHAR(200) AS (LEFT(HEX(CONCAT(" + column.quoted() + ")), 200))"
                        + dice.pick("", " VIRTUAL", " STORED");
            case 3 -> "DROP COLUMN " + condition + column.quoted();
            case 4, 5, 6 ->
                "MODIFY " + condition + column.quoted().toUpperCase(Locale.ROOT) + " " + relative(column) + attributes()
                        + place(other);
            case 7 -> "CHANGE " + column.quoted() + " " + name + " " + types.any() + attributes() + place(other);
            case 8 ->
                "RENAME COLUMN %1$s TO %2$s, RENAME COLUMN %2$s TO %1$s".formatted(column.quoted(), other.quoted());
            case 9 -> "RENAME COLUMN " + column.quoted() + " TO " + name;
            case 10 ->
                "ADD "
                        + dice.pick(
                                "UNIQUE",
                                "UNIQUE " + indexName(),
                                "CONSTRAINT " + indexName() + " UNIQUE KEY",
                                "KEY",
                                "PRIMARY KEY")
                        + " (" + column.quoted() + dice.maybe(3, ", " + other.quoted()) + ")";
            case 11 ->
                dice.pick(
                        "DROP PRIMARY KEY",
                        "DROP KEY " + column.quoted(),
                        "DROP CONSTRAINT " + indexName(),
                        "RENAME INDEX " + indexName() + " TO " + indexName());
            case 12 ->
                table.columns().stream().anyMatch(RandomDdl::hasFragileLabels)
                        ? "FORCE"
                        : "CONVERT TO CHARACTER SET "
                                + dice.pick("utf8mb4", "utf8mb4 COLLATE utf8mb4_bin", "latin1", "utf8mb3", "utf16");
            case 13 ->
                dice.pick(
                        "ENGINE MyISAM",
                        "ENGINE InnoDB",
                        "ENGINE InnoDB",
                        "COLLATE latin1_bin",
                        "CHARSET utf8mb4",
                        "ORDER BY " + column.quoted());
            case 14 ->
                "ALTER COLUMN " + column.quoted()
                        + dice.pick(" SET DEFAULT '7'", " SET DEFAULT (1 + 1)", " SET INVISIBLE", " SET VISIBLE");
            default -> "MODIFY " + column.quoted() + " " + relative(column);
        };
    }

    /** MySQL converts a table without converting its labels, which leaves these as bytes that are not text. */
    private static boolean hasFragileLabels(Part column) {
        return column.type().matches("enum|set")
                && !(column.declared().matches("[\\w ,'()]*")
                        && column.collation().matches("(utf8|latin1).*"));
    }

    /** Mostly a type of the column's own family, since those are the changes that may be taken to keep its values. */
    private String relative(Part column) {
        var family = Stream.of(
                        "int|bit", "dec|num", "float|double|real", "time", "char|text", "binary|blob", "enum", "set")
                .map(names -> Pattern.compile("(?i)\\w*(" + names + ")"))
                .filter(names -> names.matcher(column.type()).lookingAt())
                .findFirst();
        return Stream.generate(types::any)
                .filter(type -> family.isEmpty() || family.get().matcher(type).lookingAt())
                .findFirst()
                .orElseThrow();
    }

    private String attributes() {
        return dice.oneIn(2)
                ? ""
                : dice.pick(
                        " NOT NULL",
                        " NULL",
                        " DEFAULT NULL",
                        " DEFAULT 1",
                        " NOT NULL DEFAULT '2'",
                        " UNIQUE KEY",
                        " INVISIBLE",
                        " COMMENT 'a, b'",
                        " NOT NULL UNIQUE KEY");
    }

    private String place(Part after) {
        return dice.pick("", "", " FIRST", " AFTER " + after.quoted());
    }

    private String indexName() {
        return "ix" + dice.between(1, 2);
    }

    private String newName() {
        names++;
        return dice.pick("c%d", "c%d", "`odd ``name``.%d`", "größe%d", "Mixed%d")
                .formatted(names);
    }
}
