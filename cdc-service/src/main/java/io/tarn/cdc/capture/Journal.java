package io.tarn.cdc.capture;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.table.Selection;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.state.Events;
import io.tarn.common.state.Events.Level;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** A job's events. They are recorded with the commit that makes them true, so a restart does not repeat them. */
public final class Journal {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

    private record Entry(Level level, @Nullable String table, String message, boolean schemaChange) {}

    private final String job;
    private final Selection selection;
    private final Events events;
    private final Set<Entry> pending = new LinkedHashSet<>();

    Journal(String job, Selection selection, Events events) {
        this.job = job;
        this.selection = selection;
        this.events = events;
    }

    public void info(@Nullable SourceName table, String message) {
        add(Level.INFO, table, message, false);
    }

    void schemaChanged(SourceName table, String message) {
        add(Level.INFO, table, message, true);
    }

    public void warn(@Nullable SourceName table, String message) {
        add(Level.WARNING, table, message, false);
    }

    void flush() {
        for (var entry : pending) {
            try (var _ = MDC.putCloseable("table", entry.table)) {
                LOG.info("{}", entry.message);
            }
            events.record(JobEndpoints.stream(job), entry.level, entry.table, entry.message, entry.schemaChange);
        }
        pending.clear();
    }

    private void add(Level level, @Nullable SourceName table, String message, boolean schemaChange) {
        if (pending.size() < Events.KEPT) {
            pending.add(new Entry(level, table == null ? null : selection.label(table), message, schemaChange));
        }
    }
}
