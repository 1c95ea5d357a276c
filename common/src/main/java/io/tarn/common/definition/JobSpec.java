package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.json.Json;
import io.tarn.common.json.Required;
import io.tarn.common.problem.TarnException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job copies, and how.
 *
 * @param destination the name of an Iceberg or ClickHouse connection
 * @param include table names, or patterns with {@code *} and {@code ?}; empty means all
 * @param startFrom {@code now}, {@code FILE:POSITION} or a GTID set; the job then takes no snapshot
 * @param schedule if given, the job syncs this often and rests in between
 * @param retention how far back time travel reaches
 * @param formatVersion of Iceberg; 3 has deletion vectors instead of position delete files
 * @param existing what to do with the tables that a deleted job of this name left
 * @param mirror present in a stored job if, and only if, its destination is ClickHouse
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record JobSpec(
        @Required String source,
        @Nullable String database,
        List<String> databases,
        String destination,
        @Nullable String namespace,
        Mode mode,
        @Nullable String startFrom,
        Interval commitInterval,
        @Nullable Interval schedule,
        Interval retention,
        @Nullable Integer formatVersion,
        List<String> include,
        List<String> exclude,
        Map<String, TableOptions> tables,
        @Nullable Integer snapshotThreads,
        @Nullable Integer snapshotRowsPerSecond,
        @Nullable Existing existing,
        @Nullable MirrorOptions mirror,
        boolean paused) {
    public enum Mode {
        SNAPSHOT_THEN_STREAM,
        STREAM_ONLY,
        FULL_REFRESH,
        APPEND
    }

    public enum Existing {
        RESUME,
        REPLACE
    }

    public JobSpec {
        Fields.required("source", source);
        databases = Fields.list("databases", databases);
        destination = requireNonNullElse(destination, ConnectionSpec.LAKE);
        mode = requireNonNullElse(mode, Mode.SNAPSHOT_THEN_STREAM);
        commitInterval = requireNonNullElse(commitInterval, Interval.parse("5s"));
        retention = requireNonNullElse(retention, Interval.parse("7d"));
        include = Fields.list("include", include);
        exclude = Fields.list("exclude", exclude);
        tables = Fields.map("tables", tables);
        if ((database == null) == databases.isEmpty()) {
            throw TarnException.invalid("a job needs either 'database' or 'databases'. Give one of the two.");
        }
        if (namespace != null && databases.size() > 1) {
            throw TarnException.invalid(
                    "'namespace' cannot name several databases. Leave it out, and each gets its own.");
        }
        if (startFrom != null && mode != Mode.STREAM_ONLY && mode != Mode.APPEND) {
            throw TarnException.invalid("'start_from' needs the mode stream_only or append. Set one, or leave it out.");
        }
        if (formatVersion != null) {
            Fields.between("format_version", formatVersion, 2, 3);
        }
        if (snapshotThreads != null) {
            Fields.between("snapshot_threads", snapshotThreads, 1, 64);
        }
        if (snapshotRowsPerSecond != null) {
            Fields.between("snapshot_rows_per_second", snapshotRowsPerSecond, 1, Integer.MAX_VALUE);
        }
    }

    /** With the mirror's defaults filled in. Fails if the job has choices that its kind of destination lacks. */
    public JobSpec forDestination(boolean clickHouse) {
        boolean laidOut = tables.values().stream().anyMatch(table -> table.create() != null);
        if (!clickHouse && (mirror != null || laidOut)) {
            throw TarnException.invalid("'mirror' and 'create' are for ClickHouse, which '%s' is not. Leave them out."
                    .formatted(destination));
        }
        if (clickHouse
                && tables.values().stream().anyMatch(table -> !table.partition().equals(Partitioning.NONE))) {
            throw TarnException.invalid(
                    "'partition' is for Iceberg tables. For ClickHouse, give the table a 'create' with 'partition_by'.");
        }
        if (clickHouse && formatVersion != null) {
            throw TarnException.invalid("'format_version' is for Iceberg tables, and '%s' is ClickHouse. Leave it out."
                    .formatted(destination));
        }
        return clickHouse && mirror == null
                ? Json.MAPPER.convertValue(
                        Json.MAPPER.<ObjectNode>valueToTree(this).set("mirror", Json.MAPPER.createObjectNode()),
                        JobSpec.class)
                : this;
    }

    public List<String> allDatabases() {
        return database == null ? databases : List.of(database);
    }

    public boolean writesDeletionVectors() {
        return formatVersion != null && formatVersion == 3;
    }

    public boolean startsNow() {
        return !takesSnapshots() && (startFrom == null || startFrom.equalsIgnoreCase("now"));
    }

    public boolean takesSnapshots() {
        return mode != Mode.STREAM_ONLY && startFrom == null;
    }
}
