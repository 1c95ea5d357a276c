package io.tarn.query.lake;

import static java.util.stream.Collectors.toSet;

import io.tarn.common.cluster.Worker;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives each lake table a view in ClickHouse under the same name, for BI tools that connect to it directly. */
public final class Views implements Worker {
    public static final String COMMENT = "Tarn lake table ";

    private static final Logger LOG = LoggerFactory.getLogger(Views.class);

    /** Drops and renames by other engines are not announced. */
    private static final Duration LOOK_EVERY = Duration.ofSeconds(10);

    private static final int NEW_VIEWS_AT_ONCE = 10;
    private static final int REST_PER_WORK = 4;
    private static final int REST_PER_IDLE_LOOK = 30;
    private static final Duration LONGEST_REST = Duration.ofMillis(200);

    private final ClickHouse clickHouse;
    private final LakeDatabase database;
    private final Lake lake;
    private final Set<TableName> changed = ConcurrentHashMap.newKeySet();
    private final Semaphore signal = new Semaphore(0);

    /** The comment of each view, which tells what it was made for. */
    private final Map<TableName, String> made = new HashMap<>();

    private volatile @Nullable Thread keeper;

    public Views(ClickHouse clickHouse, LakeDatabase database, Lake lake) {
        this.clickHouse = clickHouse;
        this.database = database;
        this.lake = lake;
    }

    public void noteChanged(Set<TableName> tables) {
        tables.stream().filter(table -> table.connection() == null).forEach(changed::add);
        signal.release();
    }

    /** There is one set of views, so one instance keeps it. */
    @Override
    public Collection<String> names() {
        return List.of("all");
    }

    @Override
    public void start(String name) {
        keeper = Thread.ofVirtual().name("views").start(() -> {
            try {
                keepCurrent();
            } catch (InterruptedException _) {
                LOG.debug("The views are no longer kept here");
            }
        });
    }

    @Override
    public void stop(String name) {
        var running = keeper;
        // An interrupt that only breaks a connection is used up, so it may take several.
        while (running != null && running.isAlive()) {
            running.interrupt();
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }

    private void keepCurrent() throws InterruptedException {
        var nextFullLook = Instant.EPOCH;
        while (true) {
            try {
                if (Instant.now().isAfter(nextFullLook)) {
                    nextFullLook = Instant.now().plus(LOOK_EVERY);
                    lookAtAll();
                }
                updateChanged();
            } catch (RuntimeException failure) {
                made.clear();
                LOG.debug("Cannot bring the views for BI tools up to date", failure);
            }
            if (signal.tryAcquire(LOOK_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
                signal.drainPermits();
            }
        }
    }

    private void lookAtAll() {
        var tables = new HashSet<>(lake.tables());
        tables.removeIf(Views::isReserved);
        database.attachIfMissing();
        var found = new HashMap<TableName, String>();
        clickHouse
                .rows(
                        "SELECT database, name, comment FROM system.tables WHERE database != %s AND startsWith(comment, %s)"
                                .formatted(Quote.text(ClickHouseSettings.LAKE_DATABASE), Quote.text(COMMENT)))
                .forEach(row -> found.put(
                        new TableName(row.get(0).asText(), row.get(1).asText()),
                        row.get(2).asText()));
        made.entrySet().retainAll(found.entrySet());
        tables.stream().filter(table -> !made.containsKey(table)).forEach(changed::add);
        found.forEach((view, comment) -> {
            if (tables.contains(view)) {
                made.put(view, comment);
            } else {
                clickHouse.execute("DROP VIEW IF EXISTS " + Quote.name(view));
            }
        });
    }

    /** Views that exist come first, since they may have the wrong columns now. New ones are made a few at a time. */
    private void updateChanged() throws InterruptedException {
        var tables = Stream.concat(
                        changed.stream().filter(made::containsKey),
                        changed.stream()
                                .filter(table -> !made.containsKey(table))
                                .limit(NEW_VIEWS_AT_ONCE))
                .collect(toSet());
        changed.removeAll(tables);
        tables.removeIf(Views::isReserved);
        var start = Instant.now();
        boolean allCurrent = true;
        for (Version version : lake.pin(tables).values()) {
            allCurrent &= !update(version);
        }
        var work = Duration.between(start, Instant.now());
        if (allCurrent) {
            // Few commits change a view, and a busy catalog should not pay for a look at each.
            Thread.sleep(Collections.min(List.of(work.multipliedBy(REST_PER_IDLE_LOOK), LONGEST_REST)));
        } else if (changed.size() > NEW_VIEWS_AT_ONCE) {
            // A job with a thousand tables should not have to share the machine with this.
            Thread.sleep(work.multipliedBy(REST_PER_WORK));
        }
        if (!changed.isEmpty()) {
            signal.release();
        }
    }

    private static boolean isReserved(TableName table) {
        return table.namespace().matches("(?i)system|information_schema|_tarn.*");
    }

    /** Never replaces what is not its own. Returns whether the view was out of date. */
    private boolean update(Version version) {
        var table = version.name();
        try {
            var query = lake.selectLatest(version);
            var comment = "%s%s %d %x"
                    .formatted(
                            COMMENT,
                            version.metadata().uuid(),
                            version.metadata().currentSchemaId(),
                            query.hashCode());
            if (comment.equals(made.get(table))) {
                return false;
            }
            database.attach();
            clickHouse.execute("CREATE DATABASE IF NOT EXISTS " + Quote.name(table.namespace()));
            clickHouse.execute("CREATE %s %s AS (%s) COMMENT %s"
                    .formatted(
                            made.containsKey(table) ? "OR REPLACE VIEW" : "VIEW",
                            Quote.name(table),
                            query,
                            Quote.text(comment)));
            made.put(table, comment);
        } catch (RuntimeException failure) {
            // The next full look tries again.
            made.remove(table);
            LOG.debug("Cannot make the view of {}", table, failure);
        }
        return true;
    }
}
