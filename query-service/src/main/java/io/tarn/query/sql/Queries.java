package io.tarn.query.sql;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.SqlRequest;
import io.tarn.common.query.UsedSnapshot;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Failures;
import io.tarn.query.clickhouse.Output;
import io.tarn.query.clickhouse.Reply;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.LakeDatabase;
import io.tarn.query.layer.Agreement;
import io.tarn.query.layer.HiddenNulls;
import io.tarn.query.syntax.Guard;
import io.tarn.query.syntax.Reference;
import io.tarn.query.syntax.Statement;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Starts users' queries, each with all its lake tables pinned to one commit. */
public final class Queries {
    /** ClickHouse holds back this much of a streamed result, so that most failures come before its first byte. */
    private static final int HELD_BACK_BYTES = 1 << 20;

    private final ClickHouse clickHouse;
    private final LakeDatabase database;
    private final Lake lake;
    private final Agreement agreement;
    private final SystemTables systemTables;
    private final Guard guard;

    /** @param snapshots what each {@code AS OF} is answered from */
    record Answer(Reply reply, List<UsedSnapshot> snapshots, List<String> warnings) implements AutoCloseable {
        @Override
        public void close() {
            reply.close();
        }
    }

    public Queries(
            ClickHouse clickHouse,
            LakeDatabase database,
            Lake lake,
            Agreement agreement,
            SystemTables systemTables,
            Guard guard) {
        this.clickHouse = clickHouse;
        this.database = database;
        this.lake = lake;
        this.agreement = agreement;
        this.systemTables = systemTables;
        this.guard = guard;
    }

    Answer start(SqlRequest request, LongRead read) {
        var statement = Show.asQuery(Statement.parse(request.sql()));
        guard.checkStatement(statement.tokens());
        var answer = database.reading(() -> open(statement, request, read));
        if (!format(request).equals(answer.reply().format())) {
            answer.close();
            throw new TarnException(
                    ErrorCode.INVALID_SQL, "the SQL has a FORMAT clause. Use the request's field 'format' instead.");
        }
        return answer;
    }

    private Answer open(Statement statement, SqlRequest request, LongRead read) {
        var versions = agreement.pin(statement.tables());
        var nulls = new HiddenNulls(statement, versions.values());
        nulls.checkNotAskedFor();
        var relations = new HashMap<Reference, String>();
        var used = new LinkedHashSet<UsedSnapshot>();
        for (Reference reference : statement.references()) {
            var version = versions.get(reference.name());
            var asOf = reference.asOf();
            if (version != null) {
                var wanted = version;
                if (asOf != null) {
                    var found = TimeTravel.find(version, asOf, request.parameters());
                    wanted = found.version();
                    used.add(found.report());
                }
                read.note(wanted);
                relations.put(reference, lake.select(wanted));
            } else if (reference.name().connection() != null
                    && reference.joinable()
                    && !reference.name().namespace().equals(SystemTables.NAMESPACE)) {
                throw Lake.unknown(reference.name());
            } else if (asOf != null) {
                throw new TarnException(
                        ErrorCode.UNKNOWN_TABLE,
                        "%s is not a lake table, and only those have a history. SHOW TABLES lists them."
                                .formatted(reference.name()));
            } else {
                var first = statement.tokens().get(reference.span().start()).value();
                systemTables
                        .select(reference.name(), first.equals(ConnectionSpec.LAKE))
                        .ifPresent(rows -> relations.put(reference, rows));
            }
        }
        var options = options(request);
        options.putAll(Lake.options(versions.values()));
        try {
            return new Answer(
                    clickHouse.open(statement.render(relations), options), List.copyOf(used), nulls.warnings(true));
        } catch (TarnException failure) {
            throw namingTheTable(failure, statement, relations.keySet());
        }
    }

    /** ClickHouse would say only that it has no such database. */
    private static TarnException namingTheTable(TarnException failure, Statement statement, Set<Reference> known) {
        return statement.references().stream()
                .filter(reference -> !known.contains(reference))
                .map(Reference::name)
                .filter(name -> Failures.is(failure, "UNKNOWN_DATABASE")
                        && failure.detail().contains(name.namespace()))
                .findFirst()
                .map(Lake::unknown)
                .orElse(failure);
    }

    private static Map<String, String> options(SqlRequest request) {
        var options = new HashMap<>(Output.RESULTS);
        options.putAll(Parameters.options(request.parameters()));
        // 1 would also forbid the settings that pin each table.
        options.put("readonly", "2");
        options.put("default_format", format(request));
        options.put(
                "max_execution_time",
                Double.toString(request.timeout().duration().toMillis() / 1000.0));
        options.put("max_result_rows", request.maxRows().toString());
        options.put("max_memory_usage", Long.toString(request.maxMemoryMib() << 20));
        options.put("http_response_buffer_size", Integer.toString(HELD_BACK_BYTES));
        // One JSON document has no place for a late failure, so ClickHouse spools it to disk and answers at the end.
        options.put("http_wait_end_of_query", request.format() == SqlRequest.Format.JSON ? "1" : "0");
        return options;
    }

    private static String format(SqlRequest request) {
        return switch (request.format()) {
            case JSON -> "JSONCompactEachRowWithNamesAndTypes";
            case JSONL -> "JSONEachRow";
            case CSV -> "CSVWithNames";
            case PARQUET -> "Parquet";
        };
    }
}
