package io.tarn.gateway;

import io.tarn.common.cluster.Cluster;
import io.tarn.common.state.Definitions;
import java.util.function.Supplier;

/** Lets one write at a time at each resource, over all gateways. Whoever needs two takes the job's before its connection's. */
record NameLocks(Cluster cluster) {
    <T> T holding(Definitions.Kind<?> kind, String name, Supplier<T> work) {
        return cluster.holding(kind.name() + "/" + name, work);
    }
}
