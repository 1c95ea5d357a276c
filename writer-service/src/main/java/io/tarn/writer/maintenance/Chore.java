package io.tarn.writer.maintenance;

import io.tarn.common.lake.TableEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.writer.commit.MetadataDraft;
import java.time.Instant;
import org.apache.iceberg.SnapshotRef;

/** Maintenance that a user asks for. None changes a table's rows. */
public sealed interface Chore {
    /** Rewrites files in the background, and takes as many commits as that needs. */
    enum Rewriting implements Chore {
        /** Files that are small or have deletes. */
        COMPACT,
        /** Files that may hold a deleted row or a column that is gone. */
        SCRUB
    }

    /** Leaves the current files, under new manifests, as the table's only snapshot. */
    record ForgetHistory() implements Chore {}

    /** A change of metadata alone. It throws before it changes the draft, or not at all. */
    sealed interface Edit extends Chore {
        void applyTo(MetadataDraft draft);
    }

    record Tag(TableEndpoints.Tagging tagging) implements Edit {
        @Override
        public void applyTo(MetadataDraft draft) {
            var table = draft.current();
            var id = tagging.snapshotId();
            var snapshot = id == null ? table.currentSnapshot() : table.snapshot(id);
            if (snapshot == null) {
                throw new TarnException(
                        ErrorCode.NOT_FOUND,
                        "%s has no snapshot%s. Choose one of those it keeps."
                                .formatted(tagging.table(), id == null ? "" : " with the id " + id));
            }
            var taken = table.ref(tagging.tag());
            if (taken != null && taken.isBranch()) {
                throw new TarnException(
                        ErrorCode.CONFLICT,
                        "'%s' is a branch of %s. Choose another name.".formatted(tagging.tag(), tagging.table()));
            }
            var tag = SnapshotRef.tagBuilder(snapshot.snapshotId());
            if (tagging.expiresAfter() != null) {
                // Iceberg counts a tag's age from its snapshot's time.
                long age = Math.max(0, Instant.now().toEpochMilli() - snapshot.timestampMillis());
                tag.maxRefAgeMs(age + tagging.expiresAfter().duration().toMillis());
            }
            draft.change(builder -> builder.setRef(tagging.tag(), tag.build()));
        }
    }

    record Untag(TableEndpoints.Untagging untagging) implements Edit {
        @Override
        public void applyTo(MetadataDraft draft) {
            var tag = draft.current().ref(untagging.tag());
            if (tag == null || !tag.isTag()) {
                throw new TarnException(
                        ErrorCode.NOT_FOUND,
                        "%s has no tag '%s'. Its description lists those it has."
                                .formatted(untagging.table(), untagging.tag()));
            }
            draft.change(builder -> builder.removeRef(untagging.tag()));
        }
    }
}
