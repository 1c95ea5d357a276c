package io.tarn.writer.session;

import io.tarn.writer.commit.Stamp;
import io.tarn.writer.storage.Drafts;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What the tables of one commit share.
 *
 * @param drafts takes their manifests and delete files
 * @param behindSince the commits as of which snapshots must be kept
 * @param held whether a reader still needs a snapshot
 */
record CommitPlan(Stamp stamp, Drafts drafts, Set<Long> behindSince, Predicate<Long> held) {}
