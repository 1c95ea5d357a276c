package io.tarn.query.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.definition.JobSpec;
import io.tarn.common.definition.TableLayout;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.query.MirrorEndpoints.Action;
import io.tarn.common.query.MirrorEndpoints.PlannedTable;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Connections;
import io.tarn.query.clickhouse.Failures;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.syntax.Guard;
import java.util.ArrayList;
import java.util.List;

/** Works out the tables of a job that has not started, and has ClickHouse judge them. */
final class Preview {
    private static final String GRANTS =
            "SELECT, INSERT, CREATE TABLE, CREATE VIEW, DROP TABLE, DROP VIEW, TRUNCATE, ALTER ADD COLUMN, ALTER DELETE";

    private Preview() {}

    static List<PlannedTable> of(
            ServiceContext services, Connections connections, Guard guard, MirrorEndpoints.Preview asked) {
        var options = requireNonNull(asked.spec().mirror());
        checkSql(guard, asked.spec());
        var server = new Server(connections.named(asked.spec().destination()), 1);
        var stream = JobEndpoints.stream(asked.job());
        var names =
                asked.tables().stream().map(MirrorEndpoints.WantedTable::name).collect(toSet());
        names.stream().map(TableName::namespace).distinct().forEach(database -> checkGrants(server, database));
        var actions = Names.claim(services, server, stream, options, names);
        var planned = new ArrayList<PlannedTable>();
        for (var table : asked.tables()) {
            var name = table.name();
            var blueprint = Blueprint.of(table.shape(), options);
            var store = new Store(new TableName(name.namespace(), "_tarn_" + name.table() + "_ID"), blueprint, false);
            var action = requireNonNull(actions.get(name));
            check(server, name, store);
            if (action == Action.KEEP) {
                new KeptTable(name).types(server, blueprint);
            }
            var statements =
                    List.of(blueprint.data(store.data()).statement(), store.view(name, new Owner(stream, "ID", null)));
            planned.add(new PlannedTable(table.source(), name.toString(), action, statements));
        }
        return planned;
    }

    /** Also of tables that the source does not have yet. */
    private static void checkSql(Guard guard, JobSpec spec) {
        guard.checkLayout("mirror.create", requireNonNull(spec.mirror()).create());
        spec.tables().forEach((table, options) -> {
            if (options.create() != null) {
                guard.checkLayout("tables.%s.create".formatted(table), options.create());
            }
            options.types().values().forEach(type -> guard.checkClause("tables.%s.types".formatted(table), type));
        });
    }

    private static void checkGrants(Server server, String database) {
        var grant = "GRANT %s ON %s.*".formatted(GRANTS, Quote.name(database));
        if (!server.mayHave(grant)) {
            throw new TarnException(
                    ErrorCode.SOURCE_ACCESS_DENIED,
                    "the destination's user lacks rights in ClickHouse's database '%s'. Run %s TO your_user;"
                            .formatted(database, grant));
        }
    }

    /** A temporary table ends with its statement, and shows whether the types and expressions fit. */
    private static void check(Server server, TableName name, Store store) {
        var blueprint = store.blueprint();
        var cluster = store.cluster();
        boolean isMacro = cluster != null && cluster.contains("{");
        if (cluster != null
                && !isMacro
                && server.rows("SELECT 1 FROM system.clusters WHERE cluster = " + Quote.text(cluster))
                        .isEmpty()) {
            throw TarnException.invalid(
                    "ClickHouse has no cluster '%s'. Choose one from system.clusters, or leave 'on_cluster' out."
                            .formatted(cluster));
        }
        Engine.of(blueprint.layout()).check(cluster);
        var table = blueprint.data(store.data());
        if (blueprint.equals(blueprint.withoutExpressions())
                && blueprint.columns().stream().allMatch(column -> column.override() == null)) {
            return;
        }
        var layout = new TableLayout("ReplacingMergeTree", null, null, null, null).orElse(table.layout());
        try {
            server.execute("CREATE TEMPORARY TABLE _tarn_check"
                    + new NewTable(name, table.columns(), layout, List.of()).definition());
        } catch (TarnException refused) {
            if (refused.code() != ErrorCode.CLICKHOUSE_ERROR) {
                throw TarnException.invalid("ClickHouse refuses the table %s. Mend its 'create' or 'types': %s"
                        .formatted(name, refused.detail()));
            }
            if (!Failures.is(refused, "ACCESS_DENIED")) {
                throw refused;
            }
        }
    }
}
