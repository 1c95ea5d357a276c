package io.tarn.common.outside;

import io.tarn.common.bus.Endpoint;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints.Committed;
import io.tarn.common.catalog.CatalogEndpoints.PinnedTable;
import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.catalog.CatalogEndpoints.TableCommit;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** What catalog-service does with {@code iceberg} connections. A call named as one of the lake's has its contract. */
public final class OutsideEndpoints {
    /** Takes a sealed connection that is not stored yet. */
    public static final Endpoint<String, Nothing> LOG_IN = Endpoint.at("outside.log-in");

    public static final Endpoint<String, Abilities> TEST = Endpoint.at("outside.test");

    /** At any depth, with their levels joined by dots. */
    public static final Endpoint<String, List<String>> NAMESPACES = Endpoint.at("outside.namespaces");

    public static final Endpoint<Listing, List<TableName>> TABLES = Endpoint.at("outside.tables");

    public static final Endpoint<Set<TableName>, Map<TableName, PinnedTable>> PIN = Endpoint.at("outside.pin");

    /** Fails unless the stream can write tables of these names there. */
    public static final Endpoint<In<Wanted>, Nothing> CHECK_DESTINATION = Endpoint.at("outside.check-destination");

    /** What a stream has in outside catalogs. This asks none of them. */
    public static final Endpoint<String, Holdings> HOLDINGS = Endpoint.at("outside.holdings");

    /** Leaves out the tables that are gone, or that missed a commit. */
    public static final Endpoint<In<String>, StreamRecord> LOAD_STREAM = Endpoint.slow("outside.load-stream");

    /** Each table gets all of its part exactly once, but the tables may get theirs one after the other. */
    public static final Endpoint<In<StreamCommit>, Committed> COMMIT = Endpoint.slow("outside.commit");

    public static final Endpoint<In<TableCommit>, TableMetadata> MAINTAIN = Endpoint.at("outside.maintain");

    /** Drops a stream's tables with their files. Its checkpoint is the lake's to purge. */
    public static final Endpoint<String, Nothing> PURGE_STREAM = Endpoint.slow("outside.purge-stream");

    private OutsideEndpoints() {}

    /** A request for the catalog of one connection. */
    public record In<T>(String connection, T request) {}

    /** @param writable whether it commits atomically, so that a job may write to it */
    public record Abilities(boolean writable, boolean multiTableCommits) {}

    /**
     * @param connection null for all that answer
     * @param namespace null for all
     */
    public record Listing(
            @Nullable String connection, @Nullable String namespace) {}

    public record Wanted(String stream, Set<TableName> tables) {}

    public record Holdings(List<TableName> tables, boolean multiTableCommits) {}
}
