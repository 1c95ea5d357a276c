package io.tarn.query.gold;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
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
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A gold layer's MergeTree table. Every change is made to a copy, which is then swapped in with its mark. */
public final class GoldTable implements Target {
    /** The last second of ClickHouse's DateTime. */
    private static final long NEVER = 0xFFFF_FFFFL;

    private static final Duration TRUSTED = Duration.ofMillis(20);

    private final Layer layer;
    private final ClickHouse clickHouse;
    private final GoldTables tables;
    private final Lake lake;
    private final DirectRead directRead;
    private final String table;
    private final Aside aside;

    /** The last swap, if it replaced only some groups and no copy has been made since. */
    private @Nullable Swap toPrepare;

    private volatile @Nullable Swap latest;

    /**
     * @param groups the condition for those that changed
     * @param until when its mark is no longer taken on trust
     */
    private record Swap(Mark mark, String groups, Instant until) {}

    public GoldTable(
            Layer layer,
            ServiceContext services,
            ClickHouse clickHouse,
            GoldTables tables,
            Lake lake,
            DirectRead directRead) {
        this.layer = layer;
        this.clickHouse = clickHouse;
        this.tables = tables;
        this.lake = lake;
        this.directRead = directRead;
        table = Quote.name(layer.table());
        aside = new Aside(layer, services, clickHouse);
    }

    /** The answer to a refresh need not ask ClickHouse for what it has just been told. */
    @Override
    public Optional<Mark> mark() {
        var swap = latest;
        return swap != null && Instant.now().isBefore(swap.until()) ? Optional.of(swap.mark()) : storedMark();
    }

    @Override
    public Optional<Mark> rememberedMark() {
        return Optional.ofNullable(latest).map(Swap::mark);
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
        forgetSwap();
        var next = aside.take();
        create(next, inputs, aside.replacingEarlier(new HashMap<>()));
        long rows = insert(next, inputs.pinned(layer.query()), inputs.options());
        checkOwnership();
        if (mark().isPresent()) {
            aside.swapIn();
        } else {
            aside.run(
                    "CREATE DATABASE IF NOT EXISTS " + Quote.name(layer.table().namespace()));
            aside.moveIn();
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
        var stored = Blocking.supply(this::storedMark);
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
            checkUnchanged(old, stored);
            keep(inputs, old);
            return 0;
        }
        var direct = partitions.flatMap(changed -> directRead.select(version, changed.among(lake.files(version))));
        var rows = direct.map(relation ->
                        layer.query().render(Map.of(layer.query().references().getFirst(), relation)))
                .orElseGet(() -> inputs.pinned(Statement.parse(cube.groups(groups.inSource()))));
        checkUnchanged(old, stored);
        return replace(
                groups.inGold(),
                rows,
                direct.isPresent() ? inputs.stepOptions() : inputs.options(),
                old,
                Mark.fresh(layer, inputs.marks()));
    }

    /** The next changes are likely to fall where the last did, so the copy for them is made ahead. */
    @Override
    public void prepare() {
        var swap = toPrepare;
        toPrepare = null;
        if (swap != null) {
            aside.copyWithout(swap.groups(), swap.mark().content());
        }
    }

    @Override
    public void keep(Inputs inputs, Mark old) {
        latest = null;
        aside.run(marking(table, old.movedTo(inputs.marks())));
    }

    @Override
    public void tidy() {
        aside.tidy();
    }

    @Override
    public void close() {
        aside.close();
    }

    private Optional<Mark> storedMark() {
        return tables.mark(layer.table()).filter(mark -> mark.layer().equals(layer.name()));
    }

    private static void checkUnchanged(Mark old, Future<Optional<Mark>> stored) {
        if (stored.await().filter(mark -> mark.content().equals(old.content())).isEmpty()) {
            throw new NeedsRebuild("its table was dropped or replaced");
        }
    }

    private long replace(String groups, String rows, Map<String, String> options, Mark old, Mark mark) {
        forgetSwap();
        var others = aside.copyWithout(groups, old.content())
                .map(condition -> " UNION ALL SELECT %s FROM %s WHERE %s".formatted(allColumns(), table, condition))
                .orElse("");
        var next = aside.take();
        var marked = Blocking.run(() -> clickHouse.execute(marking(next, mark)));
        long written;
        try {
            written = insert(next, rows + others, options);
        } finally {
            marked.await();
        }
        aside.swapIn();
        toPrepare = new Swap(mark, groups, Instant.now().plus(TRUSTED));
        latest = toPrepare;
        return written;
    }

    private void forgetSwap() {
        toPrepare = null;
        latest = null;
    }

    private static String marking(String name, Mark mark) {
        return "ALTER TABLE %s MODIFY COMMENT %s".formatted(name, GoldTables.comment(mark));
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

    private long insert(String into, String rows, Map<String, String> options) {
        options.put("insert_allow_materialized_columns", "1");
        options.put("max_partitions_per_insert_block", "10000");
        options.put("async_insert", "0");
        var ttl = layer.spec().ttl();
        return clickHouse.execute(
                "INSERT INTO %s (%s) SELECT * FROM (%s) %s"
                        .formatted(
                                into, allColumns(), rows, ttl == null ? "" : "WHERE %s > now()".formatted(expiry(ttl))),
                aside.replacingEarlier(options));
    }
}
