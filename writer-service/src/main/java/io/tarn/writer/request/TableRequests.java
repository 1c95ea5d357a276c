package io.tarn.writer.request;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.cluster.Cluster;
import io.tarn.common.lake.TableDescription;
import io.tarn.common.lake.TableDescription.Health;
import io.tarn.common.lake.TableEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Route;
import io.tarn.common.stream.TableName;
import io.tarn.writer.commit.MetadataDraft;
import io.tarn.writer.load.Loads;
import io.tarn.writer.maintenance.Chore;
import io.tarn.writer.maintenance.Purge;
import io.tarn.writer.session.Failures;
import io.tarn.writer.session.Sessions;
import io.tarn.writer.session.Surroundings;
import io.tarn.writer.storage.FolderFiles;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.TableMetadata;

/** Answers {@link TableEndpoints}. */
public final class TableRequests {
    private static final int MOST_AT_ONCE = 32;
    private static final int ATTEMPTS = 5;
    private static final Set<ErrorCode> WORTH_REPEATING =
            Set.of(ErrorCode.COMMIT_CONFLICT, ErrorCode.STREAM_BROKEN, ErrorCode.FENCED);

    private record OfStream<Q>(String stream, Q request) {}

    private final Surroundings around;
    private final Cluster cluster;
    private final Errands errands;
    private final Semaphore room = new Semaphore(MOST_AT_ONCE);

    public TableRequests(Sessions sessions, Surroundings around, Cluster cluster) {
        this.around = around;
        this.cluster = cluster;
        errands = new Errands(sessions, around.bus());
    }

    public void serve() {
        // Another engine's table may have had other folders.
        var io = new FolderFiles(around.warehouse().location(), around.storage().io());
        serve(TableEndpoints.DESCRIBE, name -> inspect(name).description());
        serve(TableEndpoints.SNAPSHOTS, slice -> inspect(slice.table()).snapshots(slice));
        serve(TableEndpoints.FILES, slice -> inspect(slice.table()).files(slice, io));
        serve(TableEndpoints.PARTITIONS, slice -> inspect(slice.table()).partitions(slice, io));
        serveAtOwner(TableEndpoints.TAG, TableEndpoints.Tagging::table, tagging -> persistently(() -> tag(tagging)));
        serveAtOwner(
                TableEndpoints.UNTAG,
                TableEndpoints.Untagging::table,
                untagging -> persistently(() -> edit(untagging.table(), new Chore.Untag(untagging))));
        serveAtOwner(TableEndpoints.COMPACT, name -> name, name -> persistently(() -> compact(name)));
        serveAtOwner(TableEndpoints.PURGE, name -> name, name -> persistently(() -> purge(name)));
    }

    private TableDescription.Reference tag(TableEndpoints.Tagging tagging) {
        edit(tagging.table(), new Chore.Tag(tagging));
        var table = inspect(tagging.table());
        var tag = table.table().ref(tagging.tag());
        if (tag == null) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the tag '%s' was deleted or expired at once. Make it again.".formatted(tagging.tag()));
        }
        return table.reference(tagging.tag(), tag);
    }

    private Nothing edit(TableName name, Chore.Edit edit) {
        var table = inspect(name);
        if (table.stream() != null) {
            errands.run(table.stream(), name, edit);
        } else {
            var draft = new MetadataDraft(table.table(), around.storage().io());
            edit.applyTo(draft);
            var commit =
                    new CatalogEndpoints.TableCommit(0, name, table.table().metadataFileLocation(), draft.current());
            around.bus().call(CatalogEndpoints.MAINTAIN, commit);
        }
        return Nothing.NOTHING;
    }

    private Health compact(TableName name) {
        errands.run(streamOf(inspect(name)), name, Chore.Rewriting.COMPACT);
        return inspect(name).health();
    }

    private Health purge(TableName name) {
        var table = inspect(name);
        var stream = streamOf(table);
        Purge.checkPossible(table.table());
        errands.catchUp(stream);
        var location = table.table().location();
        // Asked again before files are deleted, since this instance knows nothing of what others are writing.
        Supplier<Collection<String>> noneStaged = () -> {
            cluster.confirm(Route.WRITER.unit(stream));
            if (Loads.writesTo(location, stream, around.loads())) {
                throw new TarnException(
                        ErrorCode.CONFLICT,
                        "%s is being loaded again. Purge it when that load has ended.".formatted(name));
            }
            return List.of();
        };
        var _ = noneStaged.get();
        errands.run(stream, name, Chore.Rewriting.SCRUB);
        var purge = new Purge(table.table(), around.maintenance());
        errands.run(stream, name, new Chore.ForgetHistory());
        purge.deleteUnnamed(location, noneStaged, () -> stillAt(location, inspect(name)));
        return inspect(name).health();
    }

    /** With the metadata of a table that has taken its name, all its files would seem unnamed. */
    private static TableMetadata stillAt(String location, Inspection table) {
        if (!table.table().location().equals(location)) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "%s was renamed or replaced meanwhile. Purge it again.".formatted(table.name()));
        }
        return table.table();
    }

    private Inspection inspect(TableName name) {
        var listed = around.bus().call(CatalogEndpoints.LIST_TABLES, name.namespace()).stream()
                .filter(table -> table.name().equals(name.table()))
                .findFirst();
        var pinned = listed.isEmpty()
                ? null
                : around.bus().call(CatalogEndpoints.PIN, Set.of(name)).get(name);
        if (pinned == null) {
            throw new TarnException(
                    ErrorCode.NOT_FOUND,
                    "the lake has no table %.300s. GET /api/v1/namespaces lists where to look.".formatted(name));
        }
        return new Inspection(name, listed.orElseThrow().stream(), pinned.metadata());
    }

    private static String streamOf(Inspection table) {
        if (table.stream() == null) {
            throw new TarnException(
                    ErrorCode.TABLE_NOT_OWNED,
                    "%s is not written by a job or layer. Maintain it with the engine that writes it."
                            .formatted(table.name()));
        }
        return table.stream();
    }

    /** A job that starts, stops or loses to another engine takes its table's chores with it. */
    private <T> T persistently(Supplier<T> work) {
        if (!room.tryAcquire()) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE,
                    "%d requests for maintenance are under way already. Try again shortly.".formatted(MOST_AT_ONCE));
        }
        try {
            for (int attempt = 1; ; attempt++) {
                try {
                    return work.get();
                } catch (RuntimeException failure) {
                    if (attempt == ATTEMPTS
                            || !WORTH_REPEATING.contains(
                                    TarnException.from(failure).code())) {
                        throw failure;
                    }
                }
            }
        } finally {
            room.release();
        }
    }

    /** Passes the request on to the instance that has the table's stream, which alone knows its unfinished files. */
    private <Q, R> void serveAtOwner(Endpoint<Q, R> endpoint, Function<Q, TableName> table, Function<Q, R> handler) {
        Endpoint<OfStream<Q>, R> atOwner =
                Endpoint.slow(endpoint.address() + "-of-stream", passed -> Route.WRITER.unit(passed.stream()));
        serve(atOwner, passed -> handler.apply(passed.request()));
        serve(endpoint, request -> {
            var stream = inspect(table.apply(request)).stream();
            return stream == null
                    ? handler.apply(request)
                    : around.bus().call(atOwner, new OfStream<>(stream, request));
        });
    }

    private <Q, R> void serve(Endpoint<Q, R> endpoint, Function<Q, R> handler) {
        around.bus().serveBlocking(endpoint, request -> {
            try {
                return handler.apply(request);
            } catch (RuntimeException failure) {
                throw Failures.explain(failure);
            }
        });
    }
}
