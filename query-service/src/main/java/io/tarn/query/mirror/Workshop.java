package io.tarn.query.mirror;

import io.tarn.common.definition.MirrorOptions;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the parts of one session share.
 *
 * @param versions the last one given to a change
 */
record Workshop(
        Server server, Owner owner, MirrorOptions options, Stores stores, FarDates farDates, AtomicLong versions) {}
