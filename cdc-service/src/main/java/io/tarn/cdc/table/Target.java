package io.tarn.cdc.table;

import io.tarn.cdc.schema.SourceName;
import io.tarn.common.stream.TableName;
import org.jspecify.annotations.Nullable;

/**
 * One lake table of a job.
 *
 * @param stored whether the lake has it, or will at the next commit
 * @param exact whether its next load must be read at one exact position
 * @param reason why it is being loaded again
 */
public record Target(
        int id,
        Role role,
        SourceName source,
        TableName name,
        Choices choices,
        Phase phase,
        boolean stored,
        int reloads,
        long snapshotRows,
        boolean exact,
        @Nullable String reason,
        @Nullable Staging staging) {

    public Target waiting(String why, boolean exactly) {
        return new Target(
                id,
                role,
                source,
                name,
                choices,
                Phase.WAITING,
                stored,
                reloads,
                snapshotRows,
                exact || exactly,
                why,
                null);
    }

    public Target loading(Staging load) {
        return new Target(
                id, role, source, name, choices, Phase.LOADING, stored, reloads, snapshotRows, exact, reason, load);
    }

    public Target current(long rowsLoaded) {
        return new Target(
                id,
                role,
                source,
                name,
                choices,
                Phase.CURRENT,
                true,
                stored ? reloads + 1 : 0,
                rowsLoaded,
                false,
                null,
                null);
    }

    public Target retired(Phase how) {
        return new Target(id, role, source, name, choices, how, stored, reloads, snapshotRows, false, null, null);
    }

    public Target named(SourceName newSource, TableName newName) {
        return new Target(
                id, role, newSource, newName, choices, phase, stored, reloads, snapshotRows, exact, reason, staging);
    }

    public Target with(Choices newChoices) {
        return new Target(
                id, role, source, name, newChoices, phase, stored, reloads, snapshotRows, exact, reason, staging);
    }

    public boolean isVisible() {
        return role != Role.CASCADE_STATE;
    }
}
