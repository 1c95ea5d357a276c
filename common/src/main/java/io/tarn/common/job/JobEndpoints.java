package io.tarn.common.job;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.query.MirrorEndpoints;
import java.util.List;

/** What cdc-service does for the API. A plain string is a job's name. */
public final class JobEndpoints {
    public static final String KIND = "job";

    /** Fails, naming the cause, unless the job could run as defined. Changes nothing. */
    public static final Endpoint<Check, Nothing> CHECK = Endpoint.at("cdc.check-job");
    /** As {@link #CHECK}, and answers with the tables that it would write. */
    public static final Endpoint<Check, List<MirrorEndpoints.PlannedTable>> PREVIEW = Endpoint.slow("cdc.preview-job");
    /** Reads the job and its connection again. Answers once the job has started, stopped or changed to match. */
    public static final Endpoint<String, JobStatus> RECONCILE = Endpoint.slow("cdc.reconcile", JobEndpoints::unit);

    public static final Endpoint<String, JobStatus> STATUS = Endpoint.at("cdc.status", JobEndpoints::unit);
    /** Answers when the lake holds all that the source had at the call. */
    public static final Endpoint<String, JobStatus> SYNC = Endpoint.slow("cdc.sync", JobEndpoints::unit);
    /** Answers once the table is marked to be loaded again. */
    public static final Endpoint<Reload, JobStatus> RELOAD = Endpoint.slow("cdc.reload", reload -> unit(reload.job()));

    public static final Endpoint<Verify, Verification> VERIFY =
            Endpoint.slow("cdc.verify", verify -> unit(verify.job()));

    private JobEndpoints() {}

    /** The name of a job's stream in the commit log, and of its lease. */
    public static String stream(String job) {
        return unit(job).toString();
    }

    public static Unit unit(String job) {
        return new Unit(KIND, job);
    }

    public record Check(String job, JobSpec spec, ConnectionSpec.Mysql source) {}

    public record Reload(String job, String table) {}

    public record Verify(String job, boolean repair) {}
}
