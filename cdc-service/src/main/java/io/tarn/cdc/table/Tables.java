package io.tarn.cdc.table;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Collation;
import io.tarn.common.json.Json;
import io.tarn.common.stream.Checkpoint;
import io.tarn.common.stream.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A job's lake tables, and the source's definitions at its position. Each commit stores the entries that changed. */
public final class Tables {
    private static final String TARGET = "target/";
    private static final String COLLATION = "collation/";
    private static final String DEFINITION = "definition/";

    private final NavigableMap<Integer, Target> targets = new TreeMap<>();
    private final Map<SourceName, Set<Integer>> bySource = new HashMap<>();
    private final Map<SourceName, TableDefinition> definitions = new HashMap<>();
    private final Map<String, Collation> collations = new HashMap<>();
    private final Map<Integer, Projection> projections = new HashMap<>();
    private final Map<String, Optional<Record>> unsaved = new HashMap<>();
    private @Nullable ForeignKeys foreignKeys;
    private int lastId;
    private long version;

    public Tables(Map<String, String> state, int lastId) {
        this.lastId = lastId;
        state.forEach((key, json) -> {
            if (key.startsWith(TARGET)) {
                put(Json.read(json, Target.class));
            } else if (key.startsWith(COLLATION)) {
                collations.put(key.substring(COLLATION.length()), Json.read(json, Collation.class));
            } else if (key.startsWith(DEFINITION)) {
                define(Json.read(json, TableDefinition.class));
            }
        });
        unsaved.clear();
    }

    /** Grows with every change. */
    public long version() {
        return version;
    }

    public int lastId() {
        return lastId;
    }

    public List<Target> all() {
        return List.copyOf(targets.values());
    }

    /** The tables that users see and that the job still keeps current. */
    public List<Target> selected() {
        return targets.values().stream()
                .filter(target -> target.isVisible() && target.phase().isActive())
                .toList();
    }

    public List<Target> in(Phase phase) {
        return targets.values().stream()
                .filter(target -> target.phase() == phase)
                .toList();
    }

    public Optional<Target> find(int id) {
        return Optional.ofNullable(targets.get(id));
    }

    /** Those that are dropped or left too. */
    public List<Target> allOf(SourceName source) {
        return bySource.getOrDefault(source, Set.of()).stream()
                .map(targets::get)
                .toList();
    }

    public List<Target> activeOf(SourceName source) {
        return allOf(source).stream()
                .filter(target -> target.phase().isActive())
                .toList();
    }

    public Target add(Role role, SourceName source, TableName name, Choices choices) {
        return put(new Target(++lastId, role, source, name, choices, Phase.WAITING, false, 0, 0, false, null, null));
    }

    public Target put(Target target) {
        unindex(targets.put(target.id(), target));
        bySource.computeIfAbsent(target.source(), _ -> new TreeSet<>()).add(target.id());
        changed(TARGET + target.id(), target);
        return target;
    }

    public void remove(Target target) {
        unindex(targets.remove(target.id()));
        changed(TARGET + target.id(), null);
    }

    public List<TableDefinition> definitions() {
        return List.copyOf(definitions.values());
    }

    public @Nullable TableDefinition definition(SourceName source) {
        return definitions.get(source);
    }

    public void define(TableDefinition definition) {
        if (!definition.equals(definitions.put(definition.name(), definition))) {
            redefined(definition.name(), definition);
        }
    }

    public void forget(SourceName source) {
        if (definitions.remove(source) != null) {
            redefined(source, null);
        }
    }

    /** What the database's new tables inherit, if it is known. */
    public @Nullable Collation collationOf(String database) {
        return collations.get(database);
    }

    public void setCollation(String database, @Nullable Collation collation) {
        if (!Objects.equals(collationOf(database), collation)) {
            collations.compute(database, (_, _) -> collation);
            changed(COLLATION + database, collation);
        }
    }

    /** Only for a target whose source is defined. */
    public Projection projection(Target target) {
        return projections.computeIfAbsent(
                target.id(),
                _ -> new Projection(requireNonNull(definition(target.source())), target.choices(), target.role()));
    }

    public ForeignKeys foreignKeys() {
        if (foreignKeys == null) {
            foreignKeys = new ForeignKeys(definitions.values());
        }
        return foreignKeys;
    }

    /** The entries that changed since the last call. */
    public Checkpoint checkpoint(String position) {
        var changed = new HashMap<String, String>();
        var removed = new HashSet<String>();
        unsaved.forEach((key, value) ->
                value.ifPresentOrElse(present -> changed.put(key, Json.write(present)), () -> removed.add(key)));
        unsaved.clear();
        return new Checkpoint(position, changed, removed);
    }

    private void unindex(@Nullable Target earlier) {
        if (earlier != null) {
            projections.remove(earlier.id());
            bySource.computeIfPresent(
                    earlier.source(), (_, ids) -> ids.remove(earlier.id()) && ids.isEmpty() ? null : ids);
        }
    }

    private void redefined(SourceName source, @Nullable TableDefinition definition) {
        foreignKeys = null;
        bySource.getOrDefault(source, Set.of()).forEach(projections::remove);
        changed(DEFINITION + source.quoted(), definition);
    }

    private void changed(String key, @Nullable Record value) {
        unsaved.put(key, Optional.ofNullable(value));
        version++;
    }
}
