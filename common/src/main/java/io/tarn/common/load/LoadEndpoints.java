package io.tarn.common.load;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.LoadSource;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.job.HeldTable;
import io.tarn.common.job.SourceEndpoints;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What query-service does for loads. A plain string is a load's name. */
public final class LoadEndpoints {
    public static final String KIND = "load";

    /** Fails, naming the cause, if the load cannot work as defined. Changes nothing. */
    public static final Endpoint<Draft, Nothing> CHECK = Endpoint.slow("load.check");

    public static final Endpoint<Draft, Preview> PREVIEW = Endpoint.slow("load.preview");

    /** The first records as they are, with no load. */
    public static final Endpoint<Sample, Preview> SAMPLE = Endpoint.slow("load.sample");

    /** Reads the definition again. Answers once the load has started, stopped or changed to match. */
    public static final Endpoint<String, Nothing> RECONCILE = Endpoint.slow("load.reconcile", LoadEndpoints::unit);

    public static final Endpoint<String, LoadStatus> STATUS = Endpoint.at("load.status", LoadEndpoints::unit);

    /** Answers when the target holds all that the source had at the call. */
    public static final Endpoint<String, LoadStatus> SYNC = Endpoint.slow("load.sync", LoadEndpoints::unit);

    /** Answers when each dead letter has been tried again. */
    public static final Endpoint<String, LoadStatus> RETRY = Endpoint.slow("load.retry", LoadEndpoints::unit);

    /** What {@link #PURGE} would remove. Fails if that would be refused. */
    public static final Endpoint<String, List<HeldTable>> TABLES = Endpoint.at("load.tables");

    /** Removes a paused load's rows and its progress. */
    public static final Endpoint<String, Nothing> PURGE = Endpoint.slow("load.purge", LoadEndpoints::unit);

    /** Newest first. */
    public static final Endpoint<Page, List<LoadStatus.Run>> RUNS = Endpoint.at("load.runs");

    public static final Endpoint<Page, List<Preview.BadRecord>> DEAD_LETTERS = Endpoint.at("load.dead-letters");

    /** Takes a sealed S3 or Kafka connection, and fails with the cause if it cannot log in. */
    public static final Endpoint<String, Nothing> LOG_IN = Endpoint.at("load.log-in");

    /** Takes a connection's name. */
    public static final Endpoint<String, SourceEndpoints.Report> TEST = Endpoint.at("load.test");

    /** Takes a connection's name, and lists its buckets or topics. */
    public static final Endpoint<String, List<String>> CONTENTS = Endpoint.at("load.contents");

    public static final Endpoint<Folder, List<Entry>> OBJECTS = Endpoint.at("load.objects");

    private LoadEndpoints() {}

    public static Unit unit(String load) {
        return new Unit(KIND, load);
    }

    public record Draft(String load, LoadSpec spec, int limit) {}

    public record Sample(String connection, LoadSource from, int limit) {}

    public record Page(String load, int limit) {}

    public record Folder(String connection, String path, int limit) {}

    /** An object, or with a path that ends in a slash and no size, a folder. */
    public record Entry(
            String path, @Nullable Long bytes, @Nullable Instant modified) {}
}
