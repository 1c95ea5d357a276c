package io.tarn.cdc.verify;

import io.tarn.cdc.capture.Workspace;
import io.tarn.cdc.rows.Outbox;
import io.tarn.cdc.schema.TableSize;
import io.tarn.cdc.table.History.Op;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Target;
import io.tarn.cdc.table.ValueText;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.job.Verification;
import io.tarn.common.job.Verification.Difference;
import io.tarn.common.job.Verification.Kind;
import io.tarn.common.stream.Change;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Compares one lake table with its source. The two are read at different moments, so keys that the stream changes
 * meanwhile are left out: they may differ for that reason alone, and the stream writes their rows anew.
 */
final class Comparison implements Outbox.Watcher {
    private static final int MOST_MENDED = 10_000;
    private static final long MOST_MENDED_BYTES = 64 << 20;
    private static final int MOST_NAMED = 100;
    private static final int MOST_CHANGED_MEANWHILE = 8_000_000;

    enum Side {
        SOURCE,
        LAKE
    }

    private record Found(Side side, Batch row) {}

    final Target target;
    final Projection projection;
    final TableSize size;
    private final Checksums checksums;
    private final LongAdder sourceRows = new LongAdder();
    private final LongAdder lakeRows = new LongAdder();
    private final LongSet changedMeanwhile = new LongOpenHashSet();
    private final LongSet suspects = new LongOpenHashSet();
    private final Map<Long, List<Found>> found = new LinkedHashMap<>();
    private long foundBytes;
    private long differing;
    private volatile boolean outdated;

    Comparison(Target target, Projection projection, TableSize size, Path folder) {
        this.target = target;
        this.projection = projection;
        this.size = size;
        checksums = new Checksums(folder, size.rows());
    }

    @Override
    public synchronized void see(Change change) {
        if (change instanceof Change.Rows rows && changedMeanwhile.size() < MOST_CHANGED_MEANWHILE) {
            Arrays.stream(keys(rows.batch())).forEach(changedMeanwhile::add);
        } else {
            outdated = true;
        }
    }

    /** Whether the table was altered, truncated or loaded meanwhile, so that nothing can be said. */
    boolean isOutdated() {
        return outdated;
    }

    void add(Side side, Batch rows) {
        (side == Side.SOURCE ? sourceRows : lakeRows).add(rows.size());
        checksums.add(
                keys(rows), Digests.of(rows, projection.fields(), projection.names()), side == Side.SOURCE ? 1 : -1);
    }

    /** Call once the stream has passed both reads. Returns whether any key differs. */
    synchronized boolean findDifferences() {
        checksums.forEachDifferingKey(key -> {
            if (!changedMeanwhile.contains(key) && ++differing <= MOST_MENDED) {
                suspects.add(key);
            }
        });
        return differing > 0;
    }

    /** Keeps the rows of differing keys, from a second read. */
    synchronized void collect(Side side, Batch rows) {
        var keys = keys(rows);
        for (int row = 0; row < keys.length; row++) {
            if (suspects.contains(keys[row]) && (foundBytes < MOST_MENDED_BYTES || found.containsKey(keys[row]))) {
                var one = new BatchBuilder(projection.fields(), 1);
                one.appendRow(rows, row);
                foundBytes += one.byteSize();
                found.computeIfAbsent(keys[row], _ -> new ArrayList<>()).add(new Found(side, one.build()));
            }
        }
    }

    /** On the session's thread, once the stream has passed the second read. */
    synchronized void mend(Workspace job) {
        // Changing one copy of a repeated row does not set the count of copies right, and the stream replaces just one.
        boolean changedSince = suspects.longStream().anyMatch(changedMeanwhile::contains);
        if (differing > MOST_MENDED || foundBytes >= MOST_MENDED_BYTES || changedSince) {
            job.lifecycle()
                    .reload(
                            job.tables().find(target.id()).orElseThrow(),
                            "verify found %d keys that differ".formatted(differing),
                            false);
            return;
        }
        for (var side : List.of(Side.LAKE, Side.SOURCE)) {
            var rows = new BatchBuilder(projection.fields(), 0);
            found.values().stream()
                    .flatMap(List::stream)
                    .filter(row -> row.side == side)
                    .forEach(row -> rows.appendRow(row.row, 0));
            if (rows.size() > 0) {
                job.outbox()
                        .send(
                                target,
                                projection,
                                rows.build(),
                                Collections.nCopies(rows.size(), side == Side.LAKE ? Op.DELETE : Op.INSERT));
            }
        }
        job.journal()
                .warn(target.source(), "Verify mended %d keys that differed from the source.".formatted(differing));
    }

    synchronized Verification.Table result() {
        var differences =
                found.values().stream().limit(MOST_NAMED).map(this::describe).toList();
        return new Verification.Table(sourceRows.sum(), lakeRows.sum(), differing, differences, null);
    }

    private Difference describe(List<Found> rows) {
        long inSource = rows.stream().filter(row -> row.side == Side.SOURCE).count();
        long inLake = rows.size() - inSource;
        var key = new LinkedHashMap<String, @Nullable String>();
        for (var name : projection.label()) {
            int column = projection.names().indexOf(name);
            key.put(name, ValueText.of(projection.fields().get(column), rows.getFirst().row, column, 0));
        }
        return new Difference(inSource == inLake ? Kind.CHANGED : inSource > inLake ? Kind.MISSING : Kind.EXTRA, key);
    }

    private long[] keys(Batch rows) {
        return Digests.of(rows, projection.fields(), projection.identity());
    }
}
