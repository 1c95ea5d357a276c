package io.tarn.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.rows.Collations;
import io.tarn.cdc.rows.Lane;
import io.tarn.cdc.rows.Outbox;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.snapshot.Snapshot;
import io.tarn.cdc.snapshot.Throttle;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Selection;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.json.Json;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.LakeStream;
import java.time.Instant;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** All that one session of a job works with. A session starts from the job's last commit, and one thread runs it. */
public final class Workspace implements Lane.Job {
    private final Bus bus;
    private final Source source;
    private final LakeStream lake;
    private final Selection selection;
    private final Progress progress;
    private final Journal journal;
    private final Bookmark start;
    private final Tables tables;
    private final Outbox outbox;
    private final Lifecycle lifecycle;
    private final Collations collations;
    private final Throttle throttle;
    private boolean knowsAllTables;

    public Workspace(
            String job, JobSpec spec, Source source, LakeStream lake, Progress progress, ServiceContext services) {
        bus = services.bus();
        this.source = source;
        this.lake = lake;
        this.progress = progress;
        selection = new Selection(job, spec, source.dialect());
        journal = new Journal(job, selection, services.events());
        start = Bookmark.parse(lake.opened().checkpoint(), spec.mode());
        start.checkCanContinueAs(spec.mode());
        tables = new Tables(lake.opened().state(), start.lastTable());
        outbox = new Outbox(lake, start.sequence());
        lifecycle = new Lifecycle(selection, tables, outbox, journal);
        collations = new Collations(source);
        throttle = new Throttle(spec);
        knowsAllTables = Objects.equals(start.discovered(), selection.fingerprint());
        progress.show(start, tables);
    }

    @Override
    public Source source() {
        return source;
    }

    @Override
    public Tables tables() {
        return tables;
    }

    @Override
    public Outbox outbox() {
        return outbox;
    }

    @Override
    public Collations collations() {
        return collations;
    }

    @Override
    public boolean hasWholeTables() {
        return selection.spec().takesSnapshots();
    }

    @Override
    public void countChanges(Target target, int rows) {
        progress.countChanges(target, rows);
    }

    @Override
    public void redescribe(SourceName table, String reason) {
        lifecycle.redescribe(table, reason);
    }

    @Override
    public void reloadExactly(SourceName table, String reason) {
        tables.foreignKeys().chainOf(table).forEach(member -> lifecycle.reloadAll(member, reason, true));
    }

    public LakeStream lake() {
        return lake;
    }

    public Selection selection() {
        return selection;
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public Journal journal() {
        return journal;
    }

    public boolean readsBinlog() {
        return selection.spec().mode() != JobSpec.Mode.FULL_REFRESH;
    }

    /** Whether foreign key actions must be derived from their parents' events. */
    boolean worksOutCascades() {
        return readsBinlog() && !source.server().logsCascades();
    }

    public Snapshot newSnapshot() {
        return new Snapshot(source, bus, throttle, readsBinlog());
    }

    /** If not, a selected table that the job does not know may exist all the same. */
    boolean knowsAllTables() {
        return knowsAllTables;
    }

    void setKnowsAllTables(boolean known) {
        knowsAllTables = known;
    }

    Bookmark start() {
        return start;
    }

    Progress progress() {
        return progress;
    }

    void synced(CompletableFuture<Nothing> sync) {
        progress.synced();
        sync.complete(Nothing.NOTHING);
    }

    /** @param abandoned loads that were given up, but are still being written to */
    void commit(@Nullable Position position, @Nullable Instant freshAt, Set<UUID> abandoned) {
        var bookmark = new Bookmark(
                Bookmark.FORMAT,
                selection.spec().mode(),
                position,
                tables.lastId(),
                outbox.sequence(),
                knowsAllTables ? selection.fingerprint() : null,
                freshAt);
        var loads = new HashSet<>(abandoned);
        tables.in(Phase.LOADING)
                .forEach(target -> loads.add(requireNonNull(target.staging()).id()));
        outbox.commit(tables.checkpoint(Json.write(bookmark)), loads);
        journal.flush();
        progress.committed(bookmark, tables);
    }
}
