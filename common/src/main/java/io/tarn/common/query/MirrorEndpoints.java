package io.tarn.common.query;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.HeldTable;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.common.stream.TableShape;
import io.tarn.common.stream.WriterEndpoints;
import java.util.List;

/** What query-service does for jobs that write to ClickHouse, beside taking their streams. */
public final class MirrorEndpoints {
    /** The start of the keys in a stream's state that are the mirror's own. */
    public static final String STATE = "mirror/";
    /** The start of those that each stand for a table. */
    public static final String TABLE_STATE = STATE + "table/";

    /** Fails, naming the cause, if ClickHouse would refuse one of the tables. Changes nothing. */
    public static final Endpoint<Preview, List<PlannedTable>> PREVIEW = Endpoint.slow("mirror.preview");

    /** All that the stream has made in its ClickHouse. The fence is not looked at. */
    public static final Endpoint<WriterEndpoints.Open, List<HeldTable>> TABLES = Endpoint.at("mirror.tables");

    /** Drops those. The job must be stopped. */
    public static final Endpoint<WriterEndpoints.Open, Nothing> DROP_TABLES = Endpoint.slow("mirror.drop-tables");

    private MirrorEndpoints() {}

    public static TarnException taken(String table) {
        return new TarnException(
                ErrorCode.TABLE_NOT_OWNED,
                "ClickHouse already has a table %s. Give the job another 'namespace', or set 'mirror.if_exists' to keep or replace, which works unless another job writes the table."
                        .formatted(table));
    }

    public record Preview(String job, JobSpec spec, List<WantedTable> tables) {}

    /** @param source its name in the job's status */
    public record WantedTable(String source, TableName name, TableShape shape) {}

    /** @param statements those that make it, with a stand-in for the name of the table that holds its rows */
    public record PlannedTable(String source, String table, Action action, List<String> statements) {}

    public enum Action {
        CREATE,
        /** The table exists, and is the job's. */
        CONTINUE,
        KEEP,
        REPLACE,
        STOP
    }
}
