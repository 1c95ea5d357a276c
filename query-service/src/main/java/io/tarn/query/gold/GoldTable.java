package io.tarn.query.gold;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.service.Blocking;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Lake;
import io.tarn.query.layer.Column;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.DirectRead;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Target;
import io.tarn.query.syntax.Statement;
import io.tarn.query.syntax.Tokens;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A gold layer's MergeTree table. Every change is made to a copy, which is then swapped in with its mark. */
public final class GoldTable implements Target {
    /** The last second of ClickHouse's DateTime. */
    private static final long NEVER = 0xFFFF_FFFFL;

    private final Layer layer;
    private final ClickHouse clickHouse;
    private final GoldTables tables;
    private final Lake lake;
    private final DirectRead directRead;
    private final String table;

    /** Where the next state is built, and where the last one lies after a swap. They change places each time. */
    private String aside;

    private String retired;
    private boolean hasLeftover = true;
    private @Nullable Copy wanted;
    private @Nullable Copy ready;

    /** A copy of the table under the name {@link #aside}, less some partitions. */
    private record Copy(String content, Set<String> lacking) {}

    public GoldTable(Layer layer, ClickHouse clickHouse, GoldTables tables, Lake lake, DirectRead directRead) {
        this.layer = layer;
        this.clickHouse = clickHouse;
        this.tables = tables;
        this.lake = lake;
        this.directRead = directRead;
        table = Quote.name(layer.table());
        aside = Quote.name(new TableName(GoldTables.ASIDE, layer.name()));
        retired = Quote.name(new TableName(GoldTables.ASIDE, "other " + layer.name()));
    }

    @Override
    public Optional<Mark> mark() {
        return tables.mark(layer.table()).filter(mark -> mark.layer().equals(layer.name()));
    }

    @Override
    public void checkOwnership() {
        if ((tables.exists(layer.table()) && mark().isEmpty())
                || !lake.pin(Set.of(layer.table())).isEmpty()) {
            throw layer.tableIsTaken();
        }
    }

    @Override
    public void check(Inputs inputs) {
        var trial = Quote.name(new TableName(GoldTables.ASIDE, "trial " + layer.name()));
        create(trial, inputs, Map.of());
        clickHouse.execute("DROP TABLE " + trial);
    }

    @Override
    public long rebuild(Inputs inputs) {
        hasLeftover = true;
        ready = null;
        wanted = null;
        create(aside, inputs, replacingEarlier(new HashMap<>()));
        long rows = insert(inputs.pinned(layer.query()), inputs.options());
        checkOwnership();
        if (mark().isPresent()) {
            exchange();
        } else {
            run("CREATE DATABASE IF NOT EXISTS " + Quote.name(layer.table().namespace()));
            run("RENAME TABLE %s TO %s".formatted(aside, table));
            tables.dropAllOf(layer.name(), former -> !former.equals(layer.table()));
        }
        return rows;
    }

    @Override
    public long update(Inputs inputs, Mark old) {
        var cube = layer.cube();
        if (cube == null) {
            throw new NeedsRebuild(layer.whyNoCube());
        }
        cube.checkChangesStayInGroups();
        var source = layer.query().references().getFirst().name();
        var files = inputs.filesChangedSince(source, old);
        var version = inputs.version(source);
        var partitions =
                files.isEmpty() ? Optional.<ChangedPartitions>empty() : ChangedPartitions.of(files, version, cube);
        var groups = partitions
                .map(ChangedPartitions::groups)
                .or(() ->
                        Groups.touchedBy(requireNonNull(inputs.stepsSince(old).get(source)), cube, inputs, clickHouse))
                .orElse(null);
        if (groups == null) {
            keep(inputs, old);
            return 0;
        }
        var mark = Mark.fresh(layer, inputs.marks());
        var copy = ready != null && ready.content().equals(old.content()) ? ready : null;
        ready = null;
        hasLeftover = true;
        var room = Blocking.supply(() -> makeRoom(groups, copy == null ? copy(old.content(), Set.of()) : copy, mark));
        try {
            var direct = partitions.flatMap(changed -> directRead.select(version, changed.among(lake.files(version))));
            var rows = direct.map(relation -> layer.query()
                            .render(Map.of(layer.query().references().getFirst(), relation)))
                    .orElseGet(() -> inputs.pinned(Statement.parse(cube.groups(groups.inSource()))));
            long written = insert(
                    rows + room.await().otherRows(), direct.isPresent() ? inputs.stepOptions() : inputs.options());
            exchange();
            wanted = new Copy(mark.content(), room.await().touched());
            return written;
        } finally {
            room.otherwiseEmpty().await();
        }
    }

    /** The next changes are likely to fall where the last did, so the copy for them is made ahead. */
    @Override
    public void prepare() {
        var next = wanted;
        wanted = null;
        if (next != null) {
            ready = copy(next.content(), next.lacking());
        }
    }

    /** A clone shares the table's files, so the partitions that it keeps cost nothing. */
    private Copy copy(String content, Set<String> lacking) {
        run("CREATE OR REPLACE TABLE %s CLONE AS %s".formatted(aside, table));
        if (!lacking.isEmpty()) {
            run("ALTER TABLE %s %s".formatted(aside, dropping(lacking.stream()).collect(joining(", "))));
        }
        return new Copy(content, lacking);
    }

    /**
     * @param touched the partitions that hold any of the groups
     * @param otherRows empty, or a further branch of a query: what the copy lacks besides the groups
     */
    private record Room(Set<String> touched, String otherRows) {}

    /** Takes the groups' partitions out of the copy, and gives it its mark. */
    private Room makeRoom(Groups groups, Copy copy, Mark mark) {
        var touched = new TreeSet<String>();
        var shared = new TreeSet<String>();
        var inGroups = "ifNull(%s, 0)".formatted(groups.inGold());
        for (var row :
                clickHouse.rows("SELECT _partition_id, max(%s), min(%1$s) FROM %s WHERE %s%s GROUP BY _partition_id"
                        .formatted(
                                inGroups,
                                table,
                                groups.inGold(),
                                copy.lacking().isEmpty() ? "" : " OR " + within(copy.lacking())))) {
            var partition = row.get(0).asText();
            if (row.get(1).asBoolean()) {
                touched.add(partition);
            }
            if (!row.get(2).asBoolean() || !copy.lacking().contains(partition)) {
                shared.add(partition);
            }
        }
        var drops =
                dropping(touched.stream().filter(partition -> !copy.lacking().contains(partition)));
        run("ALTER TABLE %s %s"
                .formatted(
                        aside,
                        Stream.concat(drops, Stream.of("MODIFY COMMENT " + GoldTables.comment(mark)))
                                .collect(joining(", "))));
        return new Room(
                touched,
                shared.isEmpty()
                        ? ""
                        : " UNION ALL SELECT %s FROM %s WHERE %s AND NOT %s"
                                .formatted(allColumns(), table, within(shared), inGroups));
    }

    private static Stream<String> dropping(Stream<String> partitions) {
        return partitions.map(partition -> "DROP PARTITION ID " + Quote.text(partition));
    }

    private static String within(Set<String> partitions) {
        return partitions.stream().map(Quote::text).collect(joining(", ", "_partition_id IN (", ")"));
    }

    @Override
    public void keep(Inputs inputs, Mark old) {
        run("ALTER TABLE %s MODIFY COMMENT %s".formatted(table, GoldTables.comment(old.movedTo(inputs.marks()))));
    }

    /** The old table outlives the swap, so that queries that have just looked it up still find it. */
    @Override
    public void tidy() {
        if (hasLeftover) {
            run("DROP TABLE IF EXISTS " + retired + (ready == null ? ", " + aside : ""));
            hasLeftover = false;
        }
    }

    @Override
    public void close() {
        hasLeftover |= ready != null;
        ready = null;
        tidy();
    }

    private void create(String name, Inputs inputs, Map<String, String> options) {
        var spec = layer.spec();
        var columns = Column.describe(clickHouse, layer, inputs).stream()
                .map(this::declaration)
                .collect(joining(", "));
        var order = spec.orderBy().isEmpty() && layer.cube() != null
                ? Quote.names(layer.cube().dimensionNames())
                : spec.orderBy().stream()
                        .map(part -> Tokens.expressions("order_by", part))
                        .collect(joining(", "));
        clickHouse.execute("CREATE DATABASE IF NOT EXISTS " + GoldTables.ASIDE);
        clickHouse.execute(
                "CREATE OR REPLACE TABLE %s (%s) ENGINE = MergeTree ORDER BY tuple(%s) %s %s SETTINGS allow_nullable_key = 1, fsync_after_insert = 1 COMMENT %s"
                        .formatted(
                                name,
                                columns,
                                order,
                                spec.partitionBy() == null
                                        ? ""
                                        : "PARTITION BY tuple(%s)"
                                                .formatted(Tokens.expressions("partition_by", spec.partitionBy())),
                                spec.ttl() == null ? "" : "TTL " + expiry(spec.ttl()),
                                GoldTables.comment(Mark.fresh(layer, inputs.marks()))),
                options);
    }

    /** {@code SELECT *} leaves out materialized columns. */
    private String declaration(Column column) {
        boolean isState = layer.cube() != null && column.name().startsWith(Cube.STATE_PREFIX);
        return column.declaration()
                + (isState ? " MATERIALIZED defaultValueOfTypeName(%s)".formatted(Quote.text(column.type())) : "");
    }

    private String allColumns() {
        return layer.cube() == null ? "*" : layer.cube().columns();
    }

    /** Lake columns may be null or far off, and a TTL may be neither. */
    private static String expiry(String ttl) {
        return "toDateTime(greatest(1, least(%2$d, ifNull(toUnixTimestamp64Second(toDateTime64(%1$s, 0)), %2$d))))"
                .formatted(Tokens.expression("ttl", ttl), NEVER);
    }

    private long insert(String rows, Map<String, String> options) {
        options.put("insert_allow_materialized_columns", "1");
        options.put("max_partitions_per_insert_block", "10000");
        options.put("async_insert", "0");
        var ttl = layer.spec().ttl();
        return clickHouse.execute(
                "INSERT INTO %s (%s) SELECT * FROM (%s) %s"
                        .formatted(
                                aside,
                                allColumns(),
                                rows,
                                ttl == null ? "" : "WHERE %s > now()".formatted(expiry(ttl))),
                replacingEarlier(options));
    }

    private void exchange() {
        run("EXCHANGE TABLES %s AND %s".formatted(aside, table));
        var free = retired;
        retired = aside;
        aside = free;
    }

    private void run(String statement) {
        clickHouse.execute(statement, replacingEarlier(new HashMap<>()));
    }

    /** ClickHouse goes on with a write whose client has died. The next statement under the same id ends it. */
    private Map<String, String> replacingEarlier(Map<String, String> options) {
        options.put("query_id", "tarn-layer-" + layer.name());
        options.put("replace_running_query", "1");
        return options;
    }
}
