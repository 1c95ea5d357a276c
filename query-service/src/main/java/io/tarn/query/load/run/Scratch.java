package io.tarn.query.load.run;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Output;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Delivery;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The tables that runs work in, in the target's database. No name is used twice, so a statement that a killed Tarn left
 * running can only touch a table that no one will read.
 */
public final class Scratch {
    /** Parts stay as they were written. */
    static final String UNMERGED =
            "max_bytes_to_merge_at_max_space_in_pool = 0, non_replicated_deduplication_window = 0,"
                    + " parts_to_delay_insert = 100000, parts_to_throw_insert = 100000";

    private static final Map<String, String> ALWAYS = Map.of(
            "async_insert", "0",
            "max_table_size_to_drop", "0",
            "max_partition_size_to_drop", "0",
            "max_partitions_per_insert_block", "0",
            "flatten_nested", "0");

    private final ClickHouse clickHouse;
    private final String database;
    private final String prefix;
    private final @Nullable String session;
    private final AtomicLong made = new AtomicLong();
    private final List<String> ofThisRun = new CopyOnWriteArrayList<>();
    private final Map<String, String> copies = new HashMap<>();
    private final Set<String> copiesInUse = new HashSet<>();
    private boolean hasDatabase;

    record Counts(long read, long written) {}

    private Scratch(ClickHouse clickHouse, String database, String prefix, @Nullable String session) {
        this.clickHouse = clickHouse;
        this.database = database;
        this.prefix = prefix;
        this.session = session;
    }

    /** @param token of the load's lease */
    public static Scratch of(ClickHouse clickHouse, String database, String loadId, long token) {
        return new Scratch(clickHouse, database, prefix(loadId) + token + "_", null);
    }

    /** Its tables are temporary ones in memory, which no one else sees. It takes one statement at a time. */
    static Scratch forPreview(ClickHouse clickHouse, String database) {
        return new Scratch(
                clickHouse, database, "_tarn_preview_", UUID.randomUUID().toString());
    }

    /** Drops what the holders of the load's lease have left, up to this token. No run may be staged. */
    public static void sweep(ClickHouse clickHouse, String database, String loadId, long token) {
        var prefix = prefix(loadId);
        clickHouse
                .rows("SELECT name FROM system.tables WHERE database = %s AND startsWith(name, %s)"
                        .formatted(Quote.text(database), Quote.text(prefix)))
                .stream()
                .map(row -> row.get(0).asText())
                .filter(name ->
                        Long.parseLong(name.substring(prefix.length(), name.indexOf('_', prefix.length()))) <= token)
                .forEach(name -> clickHouse.execute(
                        "DROP TABLE IF EXISTS " + Quote.name(new TableName(database, name)), ALWAYS));
    }

    ClickHouse clickHouse() {
        return clickHouse;
    }

    int mostAtOnce(int wanted) {
        return session == null ? wanted : 1;
    }

    /** For what fits in memory, and may be lost if ClickHouse starts again. */
    String table(List<Column> columns, long bytes) {
        if (session == null && bytes > 2 * Delivery.USUAL_BYTES) {
            return Quote.name(lasting(columns));
        }
        var definition = "(%s) ENGINE = Memory".formatted(declarations(columns));
        if (session == null) {
            return Quote.name(create(definition));
        }
        var name = Quote.name(prefix + made.incrementAndGet());
        execute("CREATE TEMPORARY TABLE " + name + " " + definition, Map.of());
        ofThisRun.add(name);
        return name;
    }

    TableName lasting(List<Column> columns) {
        return create(
                "(%s) ENGINE = MergeTree ORDER BY tuple() SETTINGS %s".formatted(declarations(columns), UNMERGED));
    }

    /** @param definition all that follows the name */
    TableName create(String definition) {
        var name = new TableName(database, prefix + made.incrementAndGet());
        ofThisRun.add(Quote.name(name));
        execute("CREATE TABLE " + Quote.name(name) + " " + definition, Map.of());
        return name;
    }

    /**
     * Brings a query's rows over from another ClickHouse.
     *
     * @param isConstant whether the query always gives the same rows, so that the next run may use the copy too
     */
    String copyOf(ClickHouse other, String query, Map<String, String> options, boolean isConstant) {
        copiesInUse.add(query);
        var table = copies.get(query);
        if (table == null) {
            var columns = describe(other, query, options);
            table = session == null ? Quote.name(lasting(columns)) : table(columns, 0);
            copy(other, query, options, table);
            if (isConstant && session == null) {
                ofThisRun.remove(table);
                copies.put(query, table);
            }
        }
        return "SELECT * FROM " + table;
    }

    /** @return how many rows it copied */
    long copy(ClickHouse other, String query, Map<String, String> options, String table) {
        var reading = new HashMap<>(options);
        reading.putAll(Map.of("readonly", "2", "default_format", "Native"));
        try (var rows = other.open(query, reading)) {
            return insert("INSERT INTO " + table + " FORMAT Native", Map.of(), rows::transferTo);
        }
    }

    /** Once the run is in the target, or before it is staged. */
    public void endRun() {
        copies.forEach((query, table) -> {
            if (!copiesInUse.contains(query)) {
                ofThisRun.add(table);
            }
        });
        copies.keySet().retainAll(copiesInUse);
        copiesInUse.clear();
        ofThisRun.forEach(table -> execute("DROP TABLE IF EXISTS " + table, Map.of()));
        ofThisRun.clear();
    }

    long execute(String statement, Map<String, String> options) {
        return clickHouse.execute(statement, with(options));
    }

    /** For an INSERT ... SELECT. */
    Counts executeCounting(String statement, Map<String, String> options) {
        try (var reply = clickHouse.open(statement, with(options))) {
            reply.transferTo(OutputStream.nullOutputStream());
            return new Counts(reply.readRows(), reply.writtenRows());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<JsonNode> rows(String query, Map<String, String> options) {
        return clickHouse.rows(query, with(options));
    }

    long count(String query, Map<String, String> options) {
        return rows("SELECT count() FROM (" + query + ")", options)
                .getFirst()
                .get(0)
                .asLong();
    }

    long insert(String statement, Map<String, String> options, ClickHouse.Data data) {
        var all = with(options);
        // ClickHouse first copies this much of the body, to look for the statement in it.
        all.put("max_query_size", Integer.toString(4 * statement.length() + 1024));
        return clickHouse.insert(statement, all, data);
    }

    List<Column> describe(String query, Map<String, String> options) {
        return describe(clickHouse, query, with(options));
    }

    static List<Column> describe(ClickHouse clickHouse, String query, Map<String, String> options) {
        var plain = new HashMap<>(options);
        plain.put("print_pretty_type_names", "0");
        return clickHouse.rows("DESCRIBE (" + query + ")", plain).stream()
                .map(row -> new Column(row.get(0).asText(), row.get(1).asText()))
                .toList();
    }

    /** Tables that the SQL names without a database are then looked for in it. */
    boolean findDatabase() {
        hasDatabase = hasDatabase || Target.hasDatabase(clickHouse, database);
        return hasDatabase;
    }

    private Map<String, String> with(Map<String, String> options) {
        var all = new HashMap<>(ALWAYS);
        all.putAll(Output.JSON);
        if (hasDatabase) {
            all.put("database", database);
        }
        if (session != null) {
            all.put("session_id", session);
        }
        all.putAll(options);
        return all;
    }

    static String declarations(List<Column> columns) {
        return columns.stream().map(Column::declaration).collect(joining(", "));
    }

    private static String prefix(String loadId) {
        return "_tarn_load_" + loadId + "_";
    }
}
