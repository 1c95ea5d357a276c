package io.tarn.cdc.capture;

import io.tarn.cdc.table.Phase;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Target;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Change;
import org.jspecify.annotations.Nullable;

/** Brings a job's tables in line with its definition, which may have been edited since they were made. */
final class Edits {
    private Edits() {}

    /** The first step of a session. */
    static void apply(Workspace job) {
        var lake = job.lake().opened().tables();
        for (var target : job.tables().all()) {
            if (target.stored() && !lake.containsKey(target.id())) {
                replaceMissing(job, target);
            } else if (target.phase().isActive()) {
                if (target.phase() == Phase.CURRENT) {
                    job.outbox()
                            .send(new Change.Declare(
                                    target.id(), job.tables().projection(target).shape()));
                }
                if (target.isVisible() && !job.selection().selects(target.source())) {
                    job.lifecycle().retire(target, Phase.LEFT);
                } else {
                    rechoose(job, job.lifecycle().rename(target, target.source()));
                }
            }
        }
    }

    /** Gives the table the options that the job now has for it. */
    static void rechoose(Workspace job, Target target) {
        var choices = job.selection().choices(target.source(), target.choices());
        if (choices.equals(target.choices())) {
            return;
        }
        var edited = target.with(choices);
        if (target.phase() != Phase.CURRENT) {
            job.lifecycle().reload(edited, "its options changed", false);
            return;
        }
        var before = job.tables().projection(target);
        var after = fitting(before, edited);
        if (after == null) {
            job.tables().put(edited);
            job.lifecycle().redescribe(target.source(), "its options changed");
        } else if (after.hasSameValuesAs(before)) {
            job.outbox()
                    .send(new Change.Alter(
                            target.id(),
                            after.shape(),
                            SchemaFollower.sameNames(after.shape().names())));
            job.tables().put(edited);
        } else {
            job.lifecycle().reload(edited, "the options of its columns changed", false);
        }
    }

    /** Null if the options are meant for columns that the table gets only later in the binlog. */
    private static @Nullable Projection fitting(Projection before, Target edited) {
        try {
            return new Projection(before.definition(), edited.choices(), edited.role());
        } catch (TarnException _) {
            return null;
        }
    }

    /** Another engine has dropped or renamed the lake table. It is made anew, under a new number. */
    private static void replaceMissing(Workspace job, Target target) {
        job.tables().remove(target);
        if (target.phase().isActive() && target.isVisible()) {
            job.journal()
                    .warn(
                            target.source(),
                            "%s is gone from the catalog, so it is made again.".formatted(target.name()));
            var choices = job.selection().choices(target.source(), target.choices());
            job.tables().add(target.role(), target.source(), target.name(), choices);
        }
    }
}
