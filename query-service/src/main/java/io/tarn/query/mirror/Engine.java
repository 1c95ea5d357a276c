package io.tarn.query.mirror;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.TableLayout;
import io.tarn.common.problem.TarnException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The family of MergeTree that a job has chosen.
 *
 * @param prefix {@code Replicated}, {@code Shared} or nothing
 * @param path the arguments that name its place in Keeper
 */
record Engine(String prefix, @Nullable String path) {
    private static final Pattern SYNTAX = Pattern.compile(
            "\\s*(Replicated|Shared)?(?:Replacing)?MergeTree\\s*(?:\\(\\s*('[^'\\\\]*'\\s*,\\s*'[^'\\\\]*')?\\s*\\))?\\s*");

    static Engine of(TableLayout layout) {
        if (layout.engine() == null) {
            return new Engine(layout.onCluster() == null ? "" : "Replicated", null);
        }
        var engine = SYNTAX.matcher(layout.engine());
        if (!engine.matches() || (engine.group(1) == null && engine.group(2) != null)) {
            throw TarnException.invalid(
                    "the engine '%s' cannot keep a mirror. Choose ReplacingMergeTree, ReplicatedReplacingMergeTree or SharedReplacingMergeTree, with no arguments but a path and a replica."
                            .formatted(layout.engine()));
        }
        return new Engine(requireNonNullElse(engine.group(1), ""), engine.group(2));
    }

    String replacing() {
        return "%sReplacingMergeTree(%s%s)".formatted(prefix, path == null ? "" : path + ", ", Blueprint.VERSION);
    }

    /** Refuses what ClickHouse would accept at first. */
    void check(@Nullable String cluster) {
        if (cluster != null && prefix.isEmpty()) {
            throw TarnException.invalid(
                    "an engine that is not replicated would leave the other servers of cluster '%s' with empty tables. Choose ReplicatedMergeTree, or leave 'on_cluster' out."
                            .formatted(cluster));
        }
        if (path != null && !path.matches("'[^']*\\{(table|uuid)}[^']*'[^']*'[^']*'")) {
            throw TarnException.invalid(
                    "the engine's path in (%s) fits only one table, but a mirror makes a new one for each load. Put {table} or {uuid} in it."
                            .formatted(path));
        }
    }
}
