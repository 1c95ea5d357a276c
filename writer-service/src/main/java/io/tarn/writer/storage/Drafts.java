package io.tarn.writer.storage;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Remembers the files written through it, so that they can be deleted if no commit comes to name them. */
public final class Drafts implements FileIO {
    /** Those of all instances, which are no orphans however long they wait. */
    private static final Set<String> ALL = ConcurrentHashMap.newKeySet();

    private final transient Storage storage;
    private final transient Set<String> files = ConcurrentHashMap.newKeySet();

    public Drafts(Storage storage) {
        this.storage = storage;
    }

    /** Gives up the files so far: someone else answers for them now. */
    public Set<String> release() {
        var released = new HashSet<>(files);
        files.removeAll(released);
        released.forEach(ALL::remove);
        return released;
    }

    public static List<String> all() {
        return List.copyOf(ALL);
    }

    public void add(String location) {
        ALL.add(location);
        files.add(location);
    }

    public void takeOver(Drafts other) {
        files.addAll(other.files);
        other.files.clear();
    }

    public void deleteAll() {
        storage.delete(release());
    }

    @Override
    public InputFile newInputFile(String location) {
        return storage.io().newInputFile(location);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return storage.io().newInputFile(location, length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        add(location);
        return storage.io().newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        storage.io().deleteFile(location);
        files.remove(location);
        ALL.remove(location);
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }
}
