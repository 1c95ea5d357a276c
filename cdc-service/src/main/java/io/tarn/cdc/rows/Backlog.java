package io.tarn.cdc.rows;

import io.tarn.cdc.binlog.BinlogReader;
import io.tarn.cdc.binlog.RowsEvent;
import java.util.ArrayList;
import java.util.List;

/**
 * The way into a lane. A look-up in the lake costs about as much for one value as for thousands. So from the first event
 * that needs one, events wait here, and are applied in their order once the rows that they need have been fetched together.
 */
public final class Backlog {
    private static final long MOST_BYTES = 8 << 20;
    private static final int BYTES_PER_EVENT = 256;

    private final Lane lane;
    private final BinlogReader reader;
    private List<Lane.Logged> held = new ArrayList<>();
    private long bytes;

    public Backlog(Lane.Job job, BinlogReader reader, Lane.Standings standings) {
        lane = new Lane(job, standings);
        this.reader = reader;
    }

    public void add(RowsEvent event) {
        if (held.isEmpty() && !lane.looksUp(event)) {
            lane.apply(logged(event));
            return;
        }
        held.add(logged(event.detached()));
        bytes += BYTES_PER_EVENT + event.byteSize();
        if (bytes >= MOST_BYTES) {
            settle();
        }
    }

    public boolean isEmpty() {
        return held.isEmpty();
    }

    /** Applies all that waits. It is due before a commit, and before anything else reads or changes the job's tables. */
    public void settle() {
        if (!held.isEmpty()) {
            var events = held;
            held = new ArrayList<>();
            bytes = 0;
            apply(events);
        }
    }

    private void apply(List<Lane.Logged> events) {
        int parts = lane.foresee(events).fetch();
        if (parts == 1 || events.size() == 1) {
            events.forEach(lane::apply);
            lane.forgetForeseen();
            return;
        }
        int size = Math.ceilDiv(events.size(), parts);
        for (int from = 0; from < events.size(); from += size) {
            apply(events.subList(from, Math.min(events.size(), from + size)));
        }
    }

    private Lane.Logged logged(RowsEvent event) {
        return new Lane.Logged(event, reader.moment().at(event.seconds()));
    }
}
