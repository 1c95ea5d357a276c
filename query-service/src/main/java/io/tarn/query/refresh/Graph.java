package io.tarn.query.refresh;

import static java.util.stream.Collectors.joining;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.layer.Layer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which layer reads which, as their SQL says. */
record Graph(List<Layer> layers) {
    Optional<Layer> named(String name) {
        return layers.stream().filter(layer -> layer.name().equals(name)).findFirst();
    }

    Optional<Layer> writerOf(TableName table) {
        return layers.stream().filter(layer -> layer.table().equals(table)).findFirst();
    }

    List<Layer> upstreamOf(Layer reader) {
        return layers.stream()
                .filter(layer -> reader.inputs().contains(layer.table()))
                .toList();
    }

    List<Layer> readersOf(TableName table) {
        return layers.stream().filter(layer -> layer.inputs().contains(table)).toList();
    }

    /** The layers above it that follow commits, each after its own inputs. */
    Collection<Layer> toRefreshBefore(Layer last) {
        var order = new LinkedHashMap<String, Layer>();
        addInOrder(last, order);
        order.remove(last.name());
        return order.values();
    }

    /** Fails unless the layer can take the place of the one of its name. */
    void checkFits(Layer layer) {
        var others = new Graph(layers.stream()
                .filter(other -> !other.name().equals(layer.name()))
                .toList());
        others.writerOf(layer.table()).ifPresent(other -> {
            throw new TarnException(
                    ErrorCode.TABLE_NOT_OWNED,
                    "%s is the table of layer '%s'. Choose another name.".formatted(layer.table(), other.name()));
        });
        others.checkNoPathBack(layer, new ArrayList<>(List.of(layer)), new HashSet<>());
        named(layer.name()).filter(old -> !old.table().equals(layer.table())).ifPresent(others::checkUnread);
    }

    private void checkUnread(Layer moving) {
        var readers =
                readersOf(moving.table()).stream().map(Layer::name).sorted().toList();
        if (!readers.isEmpty()) {
            throw new TarnException(
                    ErrorCode.IN_USE,
                    "layer '%s' cannot leave %s, which the layers %s read. Delete those first, and define them again afterwards: their tables stay."
                            .formatted(moving.name(), moving.table(), String.join(", ", readers)));
        }
    }

    private void checkNoPathBack(Layer start, List<Layer> path, Set<String> seen) {
        if (path.getLast().inputs().contains(start.table())) {
            throw new TarnException(
                    ErrorCode.INVALID_SQL,
                    "the layers would form a cycle: %s reads %s. Let one of them read something else."
                            .formatted(path.stream().map(Layer::name).collect(joining(" reads ")), start.name()));
        }
        for (Layer upstream : upstreamOf(path.getLast())) {
            if (seen.add(upstream.name())) {
                path.add(upstream);
                checkNoPathBack(start, path, seen);
                path.removeLast();
            }
        }
    }

    private void addInOrder(Layer layer, Map<String, Layer> order) {
        if (!order.containsKey(layer.name())) {
            upstreamOf(layer).stream().filter(Layer::followsCommits).forEach(upstream -> addInOrder(upstream, order));
            order.put(layer.name(), layer);
        }
    }
}
