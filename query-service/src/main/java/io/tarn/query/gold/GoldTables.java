package io.tarn.query.gold;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.json.Json;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Views;
import io.tarn.query.layer.Mark;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds gold tables in ClickHouse. Each carries its layer's mark as its comment. */
public final class GoldTables {
    /** Where tables are built before they are swapped in. */
    static final String ASIDE = "_tarn_aside";

    private static final String PREFIX = "Tarn layer ";

    private final ClickHouse clickHouse;

    public GoldTables(ClickHouse clickHouse) {
        this.clickHouse = clickHouse;
    }

    /** Empty if there is no such table, or if it is not a layer's. */
    public Optional<Mark> mark(TableName table) {
        return comment(table).filter(comment -> comment.startsWith(PREFIX)).map(GoldTables::parse);
    }

    /** Whether ClickHouse has a table of this name, other than the view of a lake table. */
    public boolean exists(TableName table) {
        return comment(table)
                .filter(comment -> !comment.startsWith(Views.COMMENT))
                .isPresent();
    }

    public Map<TableName, Mark> all() {
        return clickHouse
                .rows(
                        "SELECT database, name, comment FROM system.tables WHERE database NOT IN (%s, %s) AND startsWith(comment, %s)"
                                .formatted(
                                        Quote.text(ASIDE),
                                        Quote.text(ClickHouseSettings.LAKE_DATABASE),
                                        Quote.text(PREFIX)))
                .stream()
                .collect(toMap(
                        row -> new TableName(row.get(0).asText(), row.get(1).asText()),
                        row -> parse(row.get(2).asText())));
    }

    /** A table that someone has renamed or copied carries the mark too, but is theirs. */
    public List<TableName> allOf(String layer) {
        return all().entrySet().stream()
                .filter(table -> table.getValue().layer().equals(layer)
                        && table.getValue().table().equals(table.getKey()))
                .map(Map.Entry::getKey)
                .toList();
    }

    void dropAllOf(String layer, Predicate<TableName> which) {
        allOf(layer).stream().filter(which).forEach(name -> clickHouse.execute("DROP TABLE " + Quote.name(name)));
    }

    /** For a layer that no longer runs: its tables, and the copies of them. */
    public void dropWithCopies(String layer) {
        dropAllOf(layer, _ -> true);
        Aside.allOf(layer, clickHouse).forEach(name -> clickHouse.execute("DROP TABLE IF EXISTS " + Quote.name(name)));
    }

    static String comment(Mark mark) {
        return Quote.text(PREFIX + Json.write(mark));
    }

    private Optional<String> comment(TableName table) {
        return clickHouse
                .rows("SELECT comment FROM system.tables WHERE database = %s AND name = %s"
                        .formatted(Quote.text(table.namespace()), Quote.text(table.table())))
                .stream()
                .findFirst()
                .map(row -> row.get(0).asText());
    }

    private static Mark parse(String comment) {
        return Json.read(comment.substring(PREFIX.length()), Mark.class);
    }
}
