package io.tarn.query.mirror;

import io.tarn.common.stream.TableName;

/**
 * A table as a commit records it.
 *
 * @param deadRows at most this many of the store's rows are only marks of deleted ones
 */
record Entry(TableName name, Store store, long deadRows) {}
