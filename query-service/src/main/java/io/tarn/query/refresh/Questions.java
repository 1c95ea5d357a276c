package io.tarn.query.refresh;

import io.tarn.common.definition.LayerSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints.Question;
import io.tarn.query.gold.GoldTables;
import io.tarn.query.layer.Cube;
import io.tarn.query.layer.Layer;
import io.tarn.query.syntax.Reference;
import io.tarn.query.syntax.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes a gold layer's measures at a coarser grain as SQL for raw, silver and gold. */
record Questions(Cube cube, Graph graph) {
    /** Fails unless the layer's table has the states of its present definition. */
    static Questions of(Layer layer, Graph graph, GoldTables tables) {
        var cube = layer.cube();
        if (cube == null) {
            throw TarnException.invalid(
                    "layer '%s' keeps no states to roll up, since %s. Define a gold layer by dimensions and measures."
                            .formatted(layer.name(), layer.whyNoCube()));
        }
        if (tables.mark(layer.table())
                .filter(mark -> !mark.definition().equals(layer.fingerprint()))
                .isPresent()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "layer '%s' still holds the states of its earlier definition. Refresh it first."
                            .formatted(layer.name()));
        }
        return new Questions(cube, graph);
    }

    /** The total, and then by each dimension. */
    List<Question> all() {
        return Stream.concat(
                        Stream.of(List.<String>of()),
                        cube.dimensionNames().stream().map(List::of))
                .map(this::by)
                .toList();
    }

    Question by(List<String> by) {
        var gold = cube.rollup(by);
        var afresh = Statement.parse(cube.afresh(by));
        var silvers = new HashMap<Reference, String>();
        for (Reference table : afresh.references()) {
            graph.writerOf(table.name())
                    .filter(source -> source.spec().kind() == LayerSpec.Kind.SILVER)
                    .ifPresent(silver -> silvers.put(table, silver.query().render(Map.of())));
        }
        return silvers.isEmpty()
                ? new Question(by, cube.afresh(by), null, gold)
                : new Question(by, afresh.render(silvers), cube.afresh(by), gold);
    }
}
