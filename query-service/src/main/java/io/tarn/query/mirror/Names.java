package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;

import io.tarn.common.definition.MirrorOptions;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.query.MirrorEndpoints.Action;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Says what becomes of the names that a job wants in ClickHouse. */
final class Names {
    private Names() {}

    static Map<TableName, Action> claim(
            ServiceContext services, Server server, String stream, MirrorOptions options, Set<TableName> wanted) {
        var actions = new HashMap<TableName, Action>();
        if (wanted.isEmpty()) {
            return actions;
        }
        wanted.forEach(name -> actions.put(name, Action.CREATE));
        var owners = Ledger.owners(services.database());
        var databases = wanted.stream()
                .map(TableName::namespace)
                .distinct()
                .map(Quote::text)
                .collect(joining(", "));
        var tables = wanted.stream().map(TableName::table).map(Quote::text).collect(joining(", "));
        for (var found : server.find("database IN (%s) AND name IN (%s)".formatted(databases, tables))) {
            var owner = found.owner();
            var holder = owner != null && owner.id().equals(owners.get(owner.stream())) ? owner.stream() : null;
            var action = stream.equals(holder)
                    ? Action.CONTINUE
                    : holder != null && isDefined(services, holder) ? Action.STOP : chosen(options);
            actions.replace(found.name(), action);
        }
        return actions;
    }

    private static boolean isDefined(ServiceContext services, String stream) {
        return services.definitions().jobs().stream()
                .anyMatch(job -> JobEndpoints.stream(job.name()).equals(stream));
    }

    private static Action chosen(MirrorOptions options) {
        return switch (options.ifExists()) {
            case STOP -> Action.STOP;
            case KEEP -> Action.KEEP;
            case REPLACE -> Action.REPLACE;
        };
    }
}
