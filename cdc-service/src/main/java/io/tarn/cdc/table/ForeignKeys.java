package io.tarn.cdc.table;

import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.schema.ForeignKey;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.schema.TableDefinition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The foreign keys through which a change to one table changes another. */
public final class ForeignKeys {
    public record Link(TableDefinition child, ForeignKey key) {}

    private final Map<SourceName, List<Link>> byParent = new HashMap<>();
    private final Map<SourceName, List<Link>> byChild = new HashMap<>();

    public ForeignKeys(Collection<TableDefinition> definitions) {
        for (var child : definitions) {
            for (var key : child.foreignKeys()) {
                if (key.onDelete() != ForeignKey.Action.NONE || key.onUpdate() != ForeignKey.Action.NONE) {
                    byParent.computeIfAbsent(key.parent(), _ -> new ArrayList<>())
                            .add(new Link(child, key));
                    byChild.computeIfAbsent(child.name(), _ -> new ArrayList<>())
                            .add(new Link(child, key));
                }
            }
        }
    }

    public List<Link> toChildren(SourceName parent) {
        return byParent.getOrDefault(parent, List.of());
    }

    public boolean isChild(SourceName table) {
        return byChild.containsKey(table);
    }

    /** The table's columns that its children refer to. */
    public Set<String> referencedColumns(SourceName parent) {
        return toChildren(parent).stream()
                .flatMap(link -> link.key().parentColumns().stream())
                .collect(toSet());
    }

    public Set<String> referringColumns(SourceName child) {
        return byChild.getOrDefault(child, List.of()).stream()
                .flatMap(link -> link.key().columns().stream())
                .collect(toSet());
    }

    public Set<SourceName> descendants(SourceName table) {
        return reach(List.of(table), this::children);
    }

    public Set<SourceName> ancestors(Collection<SourceName> tables) {
        return reach(tables, this::parents);
    }

    /** The table, and all that a chain of actions can pass through on its way to it or to another of them. */
    public Set<SourceName> chainOf(SourceName table) {
        var chain = reach(
                List.of(table),
                member -> Stream.concat(children(member), parents(member).filter(this::isChild)));
        chain.add(table);
        return chain;
    }

    private Stream<SourceName> children(SourceName parent) {
        return toChildren(parent).stream().map(link -> link.child().name());
    }

    private Stream<SourceName> parents(SourceName child) {
        return byChild.getOrDefault(child, List.of()).stream()
                .map(link -> link.key().parent());
    }

    private static Set<SourceName> reach(
            Collection<SourceName> starts, Function<SourceName, Stream<SourceName>> neighbours) {
        var reached = new LinkedHashSet<SourceName>();
        for (var pending = new ArrayDeque<>(starts); !pending.isEmpty(); ) {
            neighbours.apply(pending.removeFirst()).filter(reached::add).forEach(pending::addLast);
        }
        return reached;
    }
}
