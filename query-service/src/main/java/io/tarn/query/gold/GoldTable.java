package io.tarn.query.gold;

import static java.util.Objects.requireNonNull;

import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Lake;
import io.tarn.query.layer.Column;
import io.tarn.query.layer.DirectRead;
import io.tarn.query.layer.Inputs;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Mark;
import io.tarn.query.layer.NeedsRebuild;
import io.tarn.query.layer.Target;
import io.tarn.query.syntax.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A gold layer's MergeTree table. Every change is made to a copy, which is then swapped in with its mark. */
public final class GoldTable implements Target {
    private static final Duration TRUSTED = Duration.ofMillis(20);

    /** ClickHouse compiles an expression that it meets a few times, which takes longer than a few files do. */
    private static final Map<String, String> NO_COMPILING =
            Map.of("compile_expressions", "0", "compile_aggregate_expressions", "0", "compile_sort_description", "0");

    private final Layer layer;
    private final ClickHouse clickHouse;
    private final GoldTables tables;
    private final Lake lake;
    private final GoldSql sql;
    private final String table;
    private final Aside aside;

    /** Present if the layer has a cube. */
    private final @Nullable SettledFiles settled;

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
        sql = new GoldSql(layer);
        table = Quote.name(layer.table());
        aside = new Aside(layer, services, clickHouse);
        settled = layer.cube() == null ? null : new SettledFiles(layer.cube(), directRead, clickHouse, aside);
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
        settled().ifPresent(SettledFiles::forget);
        var next = aside.take();
        create(next, inputs, aside.replacingEarlier(new HashMap<>()));
        long rows = insert(next, inputs.pinned(layer.query()), inputs.options());
        checkOwnership();
        if (mark().isPresent()) {
            aside.swapIn();
        } else {
            aside.run(NewTable.database(layer.table().namespace(), null));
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
            checkUnchanged(old, storedMark());
            keep(inputs, old);
            return 0;
        }
        var directOptions = inputs.stepOptions();
        directOptions.putAll(NO_COMPILING);
        var direct = partitions.flatMap(changed ->
                settled().orElseThrow().groupsOf(version, changed.among(lake.files(version)), directOptions));
        return replace(
                groups.inGold(),
                direct.orElseGet(() -> inputs.pinned(Statement.parse(cube.groups(groups.inSource())))),
                direct.isPresent() ? directOptions : inputs.options(),
                old,
                Mark.fresh(layer, inputs.marks()));
    }

    /** The next changes are likely to fall where the last did, so the copy and the states for them are made ahead. */
    @Override
    public void prepare() {
        var swap = toPrepare;
        toPrepare = null;
        if (swap != null) {
            aside.copyWithout(swap.groups(), swap.mark().content());
            settled().ifPresent(SettledFiles::keep);
        }
    }

    @Override
    public void keep(Inputs inputs, Mark old) {
        latest = null;
        aside.run(GoldSql.mark(table, old.movedTo(inputs.marks())));
    }

    @Override
    public void tidy() {
        aside.tidy();
        settled().ifPresent(SettledFiles::dropUnused);
    }

    @Override
    public void close() {
        aside.giveUpCopy();
        settled().ifPresent(SettledFiles::forget);
        tidy();
    }

    private Optional<SettledFiles> settled() {
        return Optional.ofNullable(settled);
    }

    private Optional<Mark> storedMark() {
        return tables.mark(layer.table()).filter(mark -> mark.layer().equals(layer.name()));
    }

    private static void checkUnchanged(Mark old, Optional<Mark> stored) {
        if (stored.filter(mark -> mark.content().equals(old.content())).isEmpty()) {
            throw new NeedsRebuild("its table was dropped or replaced");
        }
    }

    private long replace(String groups, String rows, Map<String, String> options, Mark old, Mark mark) {
        forgetSwap();
        long written;
        try {
            written = fillCopy(groups, rows, options, old, mark);
        } catch (TarnException failure) {
            settled().ifPresent(SettledFiles::forget);
            checkUnchanged(old, storedMark());
            throw failure;
        }
        aside.swapIn();
        toPrepare = new Swap(mark, groups, Instant.now().plus(TRUSTED));
        latest = toPrepare;
        return written;
    }

    /** The insert takes longest and leaves a core free, so the marks are written and checked beside it. */
    private long fillCopy(String groups, String rows, Map<String, String> options, Mark old, Mark mark) {
        var others = aside.copyWithout(groups, old.content())
                .map(condition -> " UNION ALL " + sql.select(condition))
                .orElse("");
        var next = aside.take();
        var stored = Blocking.supply(() -> {
            clickHouse.execute(GoldSql.mark(next, mark));
            return storedMark();
        });
        try {
            return insert(next, rows + others, options);
        } finally {
            checkUnchanged(old, stored.await());
        }
    }

    private void forgetSwap() {
        toPrepare = null;
        latest = null;
    }

    private void create(String name, Inputs inputs, Map<String, String> options) {
        var columns = Column.describe(clickHouse, layer, inputs);
        clickHouse.execute(NewTable.database(GoldTables.ASIDE, null));
        clickHouse.execute(sql.create(name, columns, Mark.fresh(layer, inputs.marks())), options);
    }

    private long insert(String into, String rows, Map<String, String> options) {
        options.putAll(GoldSql.INSERT_OPTIONS);
        return clickHouse.execute(sql.insert(into, rows), aside.replacingEarlier(options));
    }
}
