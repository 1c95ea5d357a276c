package io.tarn.query.gold;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.lake.Version;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.DirectRead;
import io.tarn.query.layer.DirectRead.LiveRows;
import io.tarn.query.syntax.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * Computes groups from their files. A file in which two refreshes in a row find the same live rows has settled:
 * its states are kept in a table, and later refreshes merge those instead of reading it.
 *
 * <p>That table is never changed once it is made, and only this object knows what it holds.
 */
final class SettledFiles {
    /** Saving less than the reading of this many rows is not worth a new table. */
    private static final long LEAST_ROWS = Long.getLong("tarn.layer.settledRows", 10_000);

    /** Opening a file takes as long as reading this many rows. */
    private static final int ROWS_PER_OPENING = 2_000;

    private static final int MOST_NEW_AT_ONCE = 32;
    private static final String FILE = "_tarn__file";

    private final DirectRead directRead;
    private final ClickHouse clickHouse;
    private final Aside aside;
    private final Statement groups;
    private final Statement states;
    private final Statement merged;

    /** The tables that may exist, oldest first. The last has the states of {@link #kept}. */
    private final List<String> tables = new ArrayList<>();

    private Set<LiveRows> kept = Set.of();
    private @Nullable Read last;

    /** @param settled those of the files that are kept, or that the read before had too */
    private record Read(Version version, Map<String, String> options, Set<LiveRows> files, List<LiveRows> settled) {}

    SettledFiles(Cube cube, DirectRead directRead, ClickHouse clickHouse, Aside aside) {
        this.directRead = directRead;
        this.clickHouse = clickHouse;
        this.aside = aside;
        groups = Statement.parse(cube.groups("1"));
        states = Statement.parse(cube.states());
        merged = Statement.parse(cube.groupsMergedWith(GoldTables.ASIDE + ".settled"));
    }

    /** A query for the gold rows of these data and delete files. Empty if they cannot be read directly. */
    Optional<String> groupsOf(Version version, List<ContentFile<?>> files, Map<String, String> options) {
        return directRead.liveRows(version, files).map(live -> {
            note(version, options, live);
            var unknown = live.stream().filter(file -> !kept.contains(file)).toList();
            // The query has to read some file.
            var toRead = unknown.isEmpty() ? List.of(live.getFirst()) : unknown;
            var toMerge = live.stream().filter(file -> !toRead.contains(file)).toList();
            var rows = directRead.select(version, toRead);
            return toMerge.isEmpty()
                    ? groups.render(Map.of(groups.references().getFirst(), rows))
                    : merged.render(Map.of(
                            merged.references().getFirst(),
                            rows,
                            merged.references().getLast(),
                            keptStates("* EXCEPT (" + FILE + ")", toMerge)));
        });
    }

    /** Keeps the states of the files that have settled, and lets go of those that the last refresh did not need. */
    void keep() {
        var read = last;
        if (read != null && saving(read.settled()) >= LEAST_ROWS) {
            var known = read.settled().stream().filter(kept::contains).toList();
            var added = read.settled().stream()
                    .filter(file -> !kept.contains(file))
                    .limit(MOST_NEW_AT_ONCE)
                    .toList();
            var parts = new ArrayList<String>();
            added.forEach(file -> parts.add(statesOf(read.version(), file)));
            if (!known.isEmpty()) {
                parts.add(keptStates("*", known));
            }
            forget();
            tables.add(aside.newTableForStates());
            clickHouse.execute(
                    "CREATE TABLE %s ENGINE = MergeTree ORDER BY tuple() SETTINGS fsync_after_insert = 1 AS SELECT * FROM (%s)"
                            .formatted(tables.getLast(), String.join(" UNION ALL ", parts)),
                    aside.replacingEarlier(new HashMap<>(read.options())));
            kept = Stream.concat(known.stream(), added.stream()).collect(toSet());
            last = read;
        }
        dropUnused();
    }

    void forget() {
        kept = Set.of();
        last = null;
    }

    void dropUnused() {
        while (tables.size() > (kept.isEmpty() ? 0 : 1)) {
            aside.run("DROP TABLE IF EXISTS " + tables.getFirst());
            tables.removeFirst();
        }
    }

    private void note(Version version, Map<String, String> options, List<LiveRows> live) {
        var before = last == null ? Set.<LiveRows>of() : last.files();
        var settled = live.stream()
                .filter(file -> kept.contains(file) || before.contains(file))
                .toList();
        last = new Read(version, Map.copyOf(options), Set.copyOf(live), settled);
    }

    private long saving(List<LiveRows> settled) {
        return settled.stream()
                .filter(file -> !kept.contains(file))
                .mapToLong(file -> ROWS_PER_OPENING + file.stored())
                .sum();
    }

    private String statesOf(Version version, LiveRows file) {
        return "SELECT *, %s AS %s FROM (%s)"
                .formatted(
                        Quote.text(file.location()),
                        FILE,
                        states.render(
                                Map.of(states.references().getFirst(), directRead.select(version, List.of(file)))));
    }

    private String keptStates(String columns, List<LiveRows> files) {
        return "SELECT %s FROM %s WHERE %s IN (%s)"
                .formatted(
                        columns,
                        tables.getLast(),
                        FILE,
                        files.stream().map(file -> Quote.text(file.location())).collect(joining(", ")));
    }
}
