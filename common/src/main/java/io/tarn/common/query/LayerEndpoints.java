package io.tarn.common.query;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.LayerSpec;
import io.tarn.common.stream.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What query-service does for layers. A plain string is a layer's name. */
public final class LayerEndpoints {
    public static final String KIND = "layer";

    /** Fails, naming the cause, unless the layer could be built as defined. Changes nothing. */
    public static final Endpoint<Check, Nothing> CHECK = Endpoint.slow("query.check-layer");

    /** The layers that read this one. */
    public static final Endpoint<String, List<String>> READERS = Endpoint.at("query.layer-readers");

    /** Reads the definition again. Answers once the layer has started, stopped or changed to match. */
    public static final Endpoint<String, Nothing> RECONCILE =
            Endpoint.slow("query.reconcile-layer", LayerEndpoints::unit);

    /** The tables in ClickHouse that a layer has built, whether or not it is still defined. */
    public static final Endpoint<String, List<TableName>> GOLD_TABLES = Endpoint.at("query.gold-tables");

    /** Drops the table of a paused or deleted layer, if any. */
    public static final Endpoint<String, Nothing> DROP_TABLE =
            Endpoint.slow("query.drop-layer-table", LayerEndpoints::unit);

    public static final Endpoint<String, LayerStatus> STATUS = Endpoint.at("query.layer-status", LayerEndpoints::unit);
    /** The latest since the layer was started, newest first. */
    public static final Endpoint<String, List<LayerStatus.Refresh>> REFRESHES =
            Endpoint.at("query.layer-refreshes", LayerEndpoints::unit);

    /** Answers when the layer reflects its inputs as they were at the call. */
    public static final Endpoint<Refresh, LayerStatus> REFRESH =
            Endpoint.slow("query.refresh-layer", refresh -> unit(refresh.layer()));

    public static final Endpoint<Rollup, Question> ROLLUP = Endpoint.at("query.rollup");

    /** A gold layer's measures in total, and by each of its dimensions. */
    public static final Endpoint<String, List<Question>> QUESTIONS = Endpoint.at("query.layer-questions");

    private LayerEndpoints() {}

    public static Unit unit(String layer) {
        return new Unit(KIND, layer);
    }

    /** @param readsInputs whether to try the SQL and the key too, which takes time */
    public record Check(String layer, LayerSpec spec, boolean readsInputs) {}

    /** @param full whether to rebuild even if less would do */
    public record Refresh(String layer, boolean full) {}

    public record Rollup(String layer, List<String> by) {}

    /**
     * The same measures as SQL for each level.
     *
     * @param silver null unless the gold layer is made from a silver one
     */
    public record Question(
            List<String> by, String raw, @Nullable String silver, String gold) {}
}
