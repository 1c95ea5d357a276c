package io.tarn.query.refresh;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.job.JobEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.StoredJob;
import io.tarn.common.stream.TableName;
import io.tarn.query.layer.Layer;
import io.tarn.query.layer.Target;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** Refuses a definition that could not be built, before anything is stored. */
final class LayerCheck {
    /** One file often defines a job and the layers on it. A short wait lets those be checked in full. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final Duration LOOK_EVERY = Duration.ofMillis(50);

    private final Workshop workshop;
    private final Graph graph;

    LayerCheck(Workshop workshop, Graph graph) {
        this.workshop = workshop;
        this.graph = graph;
    }

    /** What depends on the other layers. It is quick. */
    void checkPlace(Layer layer) {
        graph.checkFits(layer);
        workshop.target(layer).checkOwnership();
        if (graph.named(layer.name()).isEmpty()) {
            workshop.tablesOf(layer.name())
                    .filter(left -> !left.equals(layer.table()))
                    .findFirst()
                    .ifPresent(left -> {
                        throw new TarnException(
                                ErrorCode.CONFLICT,
                                "a deleted layer '%s' left the table %s, which this one would replace. Choose another name, or drop that table with DELETE /api/v1/layers/%1$s?drop=true."
                                        .formatted(layer.name(), left));
                    });
        }
    }

    void checkQuery(Layer layer) {
        var target = workshop.target(layer);
        checkSyntax(layer);
        var deadline = Instant.now().plus(PATIENCE);
        while (!workshop.database().reading(() -> checkIfInputsExist(layer, target))
                && Instant.now().isBefore(deadline)) {
            LockSupport.parkNanos(LOOK_EVERY.toNanos());
        }
    }

    private void checkSyntax(Layer layer) {
        // ClickHouse knows no names of three parts.
        var standIns = layer.query().references().stream().collect(toMap(table -> table, _ -> "SELECT 1"));
        workshop.clickHouse()
                .rows("EXPLAIN AST SELECT * FROM (%s)".formatted(layer.query().render(standIns)));
    }

    private boolean checkIfInputsExist(Layer layer, Target target) {
        var inputs = workshop.inputs(layer);
        for (TableName table : inputs.missing()) {
            // The second look is for a table that arrived just now.
            if (!isOnItsWay(table) && workshop.inputs(layer).missing().contains(table)) {
                throw new TarnException(
                        ErrorCode.UNKNOWN_TABLE,
                        "layer '%s' reads %s, which is neither a lake table nor a layer. SHOW TABLES lists them."
                                .formatted(layer.name(), table));
            }
        }
        if (inputs.missing().isEmpty()) {
            target.check(inputs);
        }
        return inputs.missing().isEmpty();
    }

    private boolean isOnItsWay(TableName table) {
        return graph.writerOf(table).isPresent()
                || workshop.services().definitions().jobs().stream().anyMatch(job -> willWrite(job, table));
    }

    private boolean willWrite(StoredJob job, TableName table) {
        if (!table.in(job.spec().destination()).equals(table)) {
            return false;
        }
        var status = workshop.services().bus().call(JobEndpoints.STATUS, job.name());
        if (status.tables().isEmpty()) {
            // The job has not looked at its source yet.
            return job.spec().allDatabases().stream()
                    .map(database -> requireNonNullElse(job.spec().namespace(), job.name() + "_" + database))
                    .anyMatch(namespace -> namespace.replace('-', '_').equals(table.namespace()));
        }
        return status.tables().values().stream()
                .anyMatch(
                        copy -> table.equals(new TableName(table.connection(), copy.namespace(), copy.destination())));
    }
}
