package io.tarn.cdc.rows;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.table.Projection;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Fetches the rows that a run of events is going to look for, with one look-up for each foreign key and level. What it
 * fails to foresee is looked up when it is needed, so it bears on speed alone.
 */
final class Foresight {
    static final long MOST_BYTES = 32 << 20;

    /** An action's object and its two small batches. */
    private static final int BYTES_PER_ACTION = 256;

    /** InnoDB refuses a deeper cascade. */
    private static final int MOST_LEVELS = 15;

    private final Lookups lookups;
    private final Cascades cascades;
    private final Function<Projection, Batch> written;

    /** By table, the rows that the lake does not have yet: those of the events, and those that actions update. */
    private final Map<Integer, List<Batch>> arrivals = new HashMap<>();

    private Map<Search, Expected> expected = new LinkedHashMap<>();
    private long bytes;

    /** @param passedOn those of the search's actions that have a next level */
    private record Expected(BatchBuilder values, List<Cascade> passedOn) {}

    /** @param written the rows that the events themselves write to a table */
    Foresight(Lookups lookups, Cascades cascades, Function<Projection, Batch> written) {
        this.lookups = lookups;
        this.cascades = cascades;
        this.written = written;
    }

    void expect(Search search, Batch values) {
        bytes += KnownRows.weigh(values);
        var all = expected(search).values();
        for (int row = 0; fits() && row < values.size(); row++) {
            all.appendRow(values, row);
        }
    }

    void expect(SourceName parent, ParentRows parents) {
        cascades.foresee(parent, parents, cascade -> {
            expect(cascade.search(), cascade.sought());
            if (fits() && cascades.canPassOn(cascade)) {
                bytes += BYTES_PER_ACTION;
                expected(cascade.search()).passedOn().add(cascade);
            }
        });
    }

    /** Returns 1 if the rows fit in memory. If not, none are kept, and it says into how many parts to cut the run. */
    int fetch() {
        for (int level = 0; level <= MOST_LEVELS && fits(); level++) {
            var due = expected;
            expected = new LinkedHashMap<>();
            // Updates come first, since they bring rows within reach of deletes.
            due.entrySet().stream()
                    .sorted(Comparator.comparing(entry -> entry.getKey().deletes()))
                    .forEach(entry -> fetch(entry.getKey(), entry.getValue()));
        }
        if (fits()) {
            return 1;
        }
        lookups.forgetAll();
        return Math.clamp(2 * bytes / MOST_BYTES, 2, Integer.MAX_VALUE);
    }

    private void fetch(Search search, Expected due) {
        var values = due.values().build();
        var known = lookups.known(search);
        for (var fresh : known.cover(values)) {
            if (fits()) {
                lookups.ask(search, fresh, rows -> {
                    bytes += KnownRows.weigh(rows);
                    if (fits()) {
                        known.add(rows);
                    }
                });
            }
        }
        if (!due.passedOn().isEmpty() && fits()) {
            var copy = new KnownRows(search);
            copy.cover(values);
            known.find(values, copy::add);
            rehearse(search, due.passedOn(), copy);
        }
    }

    /** Runs actions on a copy of their rows, to see what they set off at the next level. */
    private void rehearse(Search search, List<Cascade> actions, KnownRows copy) {
        var arriving = arrivals.computeIfAbsent(search.table(), _ -> {
            var rows = written.apply(search.projection());
            bytes += KnownRows.weigh(rows);
            return new ArrayList<>(List.of(rows));
        });
        arriving.forEach(copy::add);
        for (var cascade : actions) {
            for (var rows : fits() ? copy.take(cascade.sought()) : List.<Batch>of()) {
                var outcome = cascade.applyTo(rows);
                bytes += KnownRows.weigh(rows);
                if (outcome.after() != null) {
                    copy.add(outcome.after());
                    arriving.add(outcome.after());
                }
                expect(cascade.link().child().name(), outcome);
            }
        }
    }

    private boolean fits() {
        return bytes <= MOST_BYTES;
    }

    private Expected expected(Search search) {
        return expected.computeIfAbsent(
                search, _ -> new Expected(new BatchBuilder(search.matchedFields(), 1), new ArrayList<>()));
    }
}
