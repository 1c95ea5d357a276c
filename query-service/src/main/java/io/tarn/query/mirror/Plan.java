package io.tarn.query.mirror;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Failures;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What ClickHouse must do to show a commit. It is stored with the commit, and can be run again until it is marked as
 * done. So a kill at any point leaves either the last commit or this one, once the next session has started.
 *
 * @param version the highest that the stream has given to a change
 */
record Plan(UUID id, long version, List<Step> steps) {
    static final String STATE = MirrorEndpoints.STATE + "plan";

    /** @param store the one that the statements complete, if any */
    record Step(@Nullable TableName store, @Nullable String cluster, List<String> statements) {}

    void run(Server server) {
        server.inParallel(steps, step -> step.statements().forEach(statement -> execute(server, statement)));
    }

    /** A step that finds a table gone cannot be completed, so its store goes too, and is loaded again. */
    void runAgain(Server server) {
        server.inParallel(steps, step -> {
            try {
                step.statements().forEach(statement -> execute(server, statement));
            } catch (TarnException failure) {
                if (failure.code() != ErrorCode.UNKNOWN_TABLE) {
                    throw failure;
                }
                if (step.store() != null) {
                    server.drop(step.store(), step.cluster());
                }
            }
        });
    }

    private static void execute(Server server, String statement) {
        try {
            server.execute(statement);
        } catch (TarnException failure) {
            boolean wasMovedAside = statement.startsWith("RENAME") && Failures.is(failure, "TABLE_ALREADY_EXISTS");
            if (!wasMovedAside) {
                throw failure;
            }
        }
    }
}
