package io.tarn.query.load.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.definition.TableLayout;
import io.tarn.common.json.Json;
import io.tarn.common.load.Preview;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A load's bad records, in a ClickHouse table. They get there exactly once, as the good ones get to the target. */
public final class DeadLetters {
    private static final List<Column> COLUMNS = List.of(
            new Column("load", "String"),
            new Column("id", "UUID"),
            new Column("at", "DateTime64(6, 'UTC')"),
            new Column("origin", "String"),
            new Column("reason", "String"),
            new Column("record", "String"),
            new Column("layout", "String"));
    private static final int MOST_RETRIED_AT_ONCE = 50_000;
    private static final int MOST_BYTES = 8 << 20;

    private final ClickHouse clickHouse;
    private final TableName table;
    private final String load;

    /**
     * Letters to try again.
     *
     * @param ids a query of theirs
     */
    public record Retry(Rows rows, String ids, long count) {}

    public DeadLetters(ClickHouse clickHouse, String table, String load) {
        this.clickHouse = clickHouse;
        this.table = Target.name(table, clickHouse);
        this.load = load;
    }

    public List<Preview.BadRecord> newest(int limit) {
        return rows("SELECT origin, reason, hex(left(record, 4000)) %s ORDER BY at DESC, origin LIMIT %d"
                        .formatted(own(), limit))
                .stream()
                .map(row -> Letter.fromHex(
                                row.get(0).asText(),
                                row.get(1).asText(),
                                Layout.JSON,
                                row.get(2).asText())
                        .shown())
                .toList();
    }

    public long count() {
        return rows("SELECT count() " + own()).stream()
                .mapToLong(row -> row.get(0).asLong())
                .sum();
    }

    /** By ClickHouse's clock. A letter that fails again gets a later time. */
    public long now() {
        return clickHouse
                .rows("SELECT toUnixTimestamp64Micro(now64(6))")
                .getFirst()
                .get(0)
                .asLong();
    }

    /** All that are older than the time, to be replaced by what the rows give. */
    public Optional<Retry> all(long before, Supplier<Rows> rows) {
        var ids = "SELECT id " + older(before);
        return rows("SELECT count() FROM (%s) HAVING count() > 0".formatted(ids)).stream()
                .findFirst()
                .map(count -> new Retry(rows.get(), ids, count.get(0).asLong()));
    }

    /** The first of those that are older than the time, as far as they have one layout. */
    public Optional<Retry> some(long before) {
        var found = rows("""
                SELECT origin, hex(record), layout, id FROM (
                    SELECT *, sum(length(record)) OVER (ORDER BY at, id) - length(record) AS ahead
                    %1$s AND layout = (SELECT min(layout) %1$s) ORDER BY at, id LIMIT %2$d)
                WHERE ahead < %3$d""".formatted(older(before), MOST_RETRIED_AT_ONCE, MOST_BYTES));
        if (found.isEmpty()) {
            return Optional.empty();
        }
        var layout = Json.read(found.getFirst().get(2).asText(), Layout.class);
        Rows.Part part = sink -> found.forEach(row -> {
            var record = HexFormat.of().parseHex(row.get(1).asText());
            sink.open(row.get(0).asText(), layout);
            sink.accept(RecordSink.UNNUMBERED, record, 0, record.length);
        });
        var ids = found.stream()
                .map(row -> Quote.text(row.get(3).asText()))
                .collect(joining(",", "SELECT toUUID(arrayJoin([", "]))"));
        return Optional.of(new Retry(new Rows.Text(List.of(part), MOST_BYTES, layout.types()), ids, found.size()));
    }

    Mailbox mailbox(Scratch scratch) {
        return new Mailbox(scratch);
    }

    private String own() {
        return "FROM %s WHERE load = %s".formatted(Quote.name(table), Quote.text(load));
    }

    private String older(long before) {
        return own() + " AND toUnixTimestamp64Micro(at) < " + before;
    }

    private List<JsonNode> rows(String query) {
        return Target.find(clickHouse, table).isEmpty() ? List.of() : clickHouse.rows(query);
    }

    /** Collects the letters of one attempt. */
    final class Mailbox implements Consumer<Letter> {
        private final Scratch scratch;
        private final TableName collected;
        private final StringBuilder unsent = new StringBuilder();
        private long count;

        private Mailbox(Scratch scratch) {
            this.scratch = scratch;
            collected = scratch.lasting(COLUMNS.subList(3, COLUMNS.size()));
        }

        @Override
        public synchronized void accept(Letter letter) {
            count++;
            unsent.append(Json.write(List.of(
                            letter.origin(),
                            letter.reason(),
                            HexFormat.of().formatHex(letter.bytes()),
                            Json.write(letter.layout()))))
                    .append('\n');
            if (unsent.length() > MOST_BYTES) {
                send();
            }
        }

        /** @return how many there are */
        synchronized long stage(Stages stages, @Nullable Retry retried) {
            if (count == 0 && retried == null) {
                return 0;
            }
            send();
            var target = Target.find(clickHouse, table).orElseGet(DeadLetters.this::create);
            var letters = "SELECT %s, generateUUIDv4(), now64(6), origin, reason, unhex(record), layout FROM %s"
                    .formatted(Quote.text(load), Quote.name(collected));
            var stage = stages.write(target, COLUMNS, letters, Map.of());
            if (retried != null) {
                var id = List.of(COLUMNS.get(1));
                var ids = scratch.lasting(id);
                scratch.execute(Stages.insert(ids, id, retried.ids()), Map.of());
                stages.removeFirst(
                        stage, new Handover.Removal(ids, "id IN (SELECT id FROM %s)".formatted(Quote.name(ids))));
            }
            return count;
        }

        private void send() {
            scratch.insert(
                    "INSERT INTO %s FORMAT JSONCompactEachRow".formatted(Quote.name(collected)),
                    Map.of(),
                    out -> out.write(unsent.toString().getBytes(UTF_8)));
            unsent.setLength(0);
        }
    }

    private Target create() {
        if (!Target.hasDatabase(clickHouse, table.namespace())) {
            clickHouse.execute(NewTable.database(table.namespace(), null));
        }
        var layout = new TableLayout(null, "load, at", null, null, null);
        clickHouse.execute(
                new NewTable(table, COLUMNS.stream().map(Column::declaration).toList(), layout, List.of()).statement());
        return Target.get(clickHouse, table);
    }
}
