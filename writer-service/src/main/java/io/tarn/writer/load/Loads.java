package io.tarn.writer.load;

import io.tarn.common.stream.TableShape;
import io.tarn.writer.storage.Parallel;
import io.tarn.writer.storage.Storage;
import io.tarn.writer.table.Layout;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A stream's unpublished loads. Only its session's thread changes them. */
public final class Loads {
    /** The table property that names the last load published, whose files are the table's own. */
    public static final String PUBLISHED = "tarn.load";

    private final String stream;
    private final StagedLoads store;
    private final Storage storage;
    private final Map<UUID, Load> loads = new ConcurrentHashMap<>();
    /** Those that a later load of their table has ended. */
    private final Set<UUID> superseded = new HashSet<>();

    /** @param published a session may have ended between such a commit and the removal of the load's list */
    public Loads(String stream, long fence, Set<String> published, StagedLoads lists, Storage storage) {
        this.stream = stream;
        store = lists.fencedBy(stream, fence);
        this.storage = storage;
        for (var entry : store.list(stream)) {
            if (published.contains(entry.id().toString())) {
                lists.remove(entry.id());
            } else {
                loads.put(
                        entry.id(),
                        new Load(
                                stream,
                                entry.id(),
                                entry.table(),
                                LoadCodec.readLayout(entry.layout()),
                                store,
                                storage));
            }
        }
    }

    /** The files of all a stream's finished chunks. */
    public static List<String> stagedFiles(String stream, StagedLoads store) {
        return store.list(stream).stream()
                .flatMap(load -> Load.locations(store, load.id(), 0).stream())
                .toList();
    }

    /** Whether a load that is not published yet writes into this table's folder. */
    public static boolean writesTo(String location, String stream, StagedLoads store) {
        return store.list(stream).stream()
                .anyMatch(load -> LoadCodec.readLayout(load.layout()).location().equals(location));
    }

    public Collection<Load> all() {
        return loads.values();
    }

    public Load get(UUID id) {
        var load = loads.get(id);
        if (load == null) {
            throw Load.ended(id);
        }
        return load;
    }

    /**
     * Takes a load up again if its chunks still fit, and else starts it anew.
     *
     * @param location the table's, if it has one yet
     */
    public List<String> stage(
            UUID id,
            int table,
            TableShape shape,
            @Nullable String location,
            Supplier<Layout> fresh,
            IntSupplier freshIds) {
        for (Load other : loads.values()) {
            if (other.table() == table && !other.id().equals(id)) {
                other.stop();
                superseded.add(other.id());
            }
        }
        superseded.remove(id);
        var load = loads.get(id);
        if (load != null && load.table() == table && fits(load.layout(), shape, location)) {
            return load.open(
                    new Layout(load.layout().location(), shape, load.layout().schema()), freshIds);
        }
        if (load != null) {
            load.drop(_ -> false);
        }
        load = new Load(stream, id, table, fresh.get(), store, storage);
        loads.put(id, load);
        return load.open(load.layout(), freshIds);
    }

    /**
     * After a commit or a new fence, which proves that no earlier commit is still on its way to publish them.
     *
     * @param inTables the files that the commit added
     */
    public void keepOnly(Set<UUID> wanted, Set<String> inTables) {
        var ended = loads.values().stream()
                .filter(load -> !wanted.contains(load.id()) || superseded.contains(load.id()))
                .toList();
        Parallel.forEach(ended, load -> load.drop(inTables::contains));
        ended.forEach(load -> loads.remove(load.id()));
        superseded.clear();
    }

    public void stop() {
        loads.values().forEach(Load::stop);
    }

    private static boolean fits(Layout staged, TableShape shape, @Nullable String location) {
        return staged.shape().fields().equals(shape.fields())
                && staged.shape().partitioning().equals(shape.partitioning())
                && (location == null || location.equals(staged.location()));
    }
}
