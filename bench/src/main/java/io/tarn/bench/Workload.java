package io.tarn.bench;

import java.util.List;
import java.util.Locale;

/** What can be measured. {@code data} names a folder of {@code bench/workload}. */
enum Workload {
    ORDERS("standard", "orders", true, Phase.SNAPSHOT, Phase.CDC),
    TRIPS("standard", "trips", true, Phase.SNAPSHOT),
    PARTITIONED("standard", "orders", false, Phase.SNAPSHOT, Phase.CDC),
    VERIFY("standard", "orders", false, Phase.SNAPSHOT, Phase.VERIFY),
    RESTART("standard", "orders", false, Phase.SNAPSHOT, Phase.RESTART, Phase.RESTART_WITHOUT_INDEX),
    WIDE("wide", "wide", true, Phase.SNAPSHOT, Phase.CDC),
    TEXT_KEYS("text-keys", "accounts", false, Phase.SNAPSHOT, Phase.CDC),
    JSON("json", "documents", false, Phase.SNAPSHOT, Phase.CDC),
    LARGE_VALUES("large-values", "files", false, Phase.SNAPSHOT, Phase.CDC),
    SINGLE_ROWS("single-rows", "counters", false, Phase.SNAPSHOT, Phase.CDC),
    CASCADES("cascades", "shop_*", false, Phase.SNAPSHOT, Phase.CDC),
    SMALL_TABLES("small-tables", "tenant*", false, Phase.SNAPSHOT, Phase.CDC);

    enum Phase {
        SNAPSHOT,
        CDC,
        VERIFY,
        RESTART,
        RESTART_WITHOUT_INDEX
    }

    final String data;
    /** A name, or a pattern with {@code *}. */
    final String tables;
    /** The peers' harness takes one table with a BIGINT key, and writes it unpartitioned to local disk. */
    final boolean suitsPeers;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    final List<Phase> phases;

    Workload(String data, String tables, boolean suitsPeers, Phase... phases) {
        this.data = data;
        this.tables = tables;
        this.suitsPeers = suitsPeers;
        this.phases = List.of(phases);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
