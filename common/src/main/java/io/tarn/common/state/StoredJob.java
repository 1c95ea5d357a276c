package io.tarn.common.state;

import io.tarn.common.definition.JobSpec;

/** A job's definition, and whether the API's {@code pause} holds it. */
public record StoredJob(String name, JobSpec spec, boolean pausedByHand) {
    public boolean paused() {
        return pausedByHand || spec.paused();
    }
}
