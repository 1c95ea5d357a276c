package io.tarn.gateway;

import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.Interval;
import io.tarn.common.lake.TableDescription;
import io.tarn.common.lake.TableEndpoints;
import io.tarn.common.lake.TableEndpoints.Slice;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Shows the lake's tables, and has the writer tag, compact and purge them. */
final class TableRoutes {
    private static final String TABLE = "/namespaces/:namespace/tables/:table";
    private static final int HIGHEST_LIMIT = 10_000;
    private static final Pattern TAG = Pattern.compile("[A-Za-z_][\\w.-]{0,99}");

    private final Bus bus;

    record NamespaceEntry(String name, long tables) {}

    /** @param writer such as {@code job/shop}; null for another engine's table */
    record TableEntry(
            String namespace, String name, @Nullable String writer) {}

    /** @param snapshotId a number, or one in quotes */
    record TagOptions(@Nullable Long snapshotId, @Nullable Interval expiresAfter) {}

    TableRoutes(ServiceContext services) {
        bus = services.bus();
    }

    void register(Api api) {
        api.get("/namespaces", _ -> namespaces());
        api.get("/namespaces/:namespace/tables", this::tables);
        api.get(TABLE, call -> bus.call(TableEndpoints.DESCRIBE, table(call)));
        api.get(TABLE + "/partitions", call -> bus.call(TableEndpoints.PARTITIONS, slice(call)));
        api.get(TABLE + "/files", call -> bus.call(TableEndpoints.FILES, slice(call)));
        api.get(TABLE + "/snapshots", call -> bus.call(TableEndpoints.SNAPSHOTS, slice(call)));
        api.put(TABLE + "/tags/:tag", this::tag);
        api.delete(
                TABLE + "/tags/:tag",
                call -> bus.call(TableEndpoints.UNTAG, new TableEndpoints.Untagging(table(call), call.path("tag"))));
        api.post(TABLE + "/compact", call -> bus.call(TableEndpoints.COMPACT, table(call)));
        api.post(TABLE + "/purge", call -> bus.call(TableEndpoints.PURGE, table(call)));
    }

    /** Nested ones, which only other engines make, are reached through the REST catalog alone. */
    private List<NamespaceEntry> namespaces() {
        var counts = new TreeMap<String, Long>();
        bus.call(CatalogEndpoints.ALL_TABLES, Nothing.NOTHING).stream()
                .map(TableName::namespace)
                .filter(namespace -> !namespace.contains("."))
                .forEach(namespace -> counts.merge(namespace, 1L, Long::sum));
        return counts.entrySet().stream()
                .map(count -> new NamespaceEntry(count.getKey(), count.getValue()))
                .toList();
    }

    private List<TableEntry> tables(ApiCall call) {
        var namespace = part(call, "namespace");
        var tables = bus.call(CatalogEndpoints.LIST_TABLES, namespace);
        if (tables.isEmpty()) {
            throw new TarnException(
                    ErrorCode.NOT_FOUND,
                    "the lake has no tables in the namespace '%s'. GET /api/v1/namespaces lists those that have some."
                            .formatted(namespace));
        }
        return tables.stream()
                .map(table -> new TableEntry(namespace, table.name(), table.stream()))
                .toList();
    }

    private TableDescription.Reference tag(ApiCall call) {
        var tag = call.path("tag");
        if (!TAG.matcher(tag).matches() || tag.equals("main")) {
            throw TarnException.invalid(
                    "'%.120s' cannot name a tag. Use 1 to 100 letters, digits, '_', '.' and '-', start with a letter or '_', and do not use 'main'."
                            .formatted(tag));
        }
        var options = call.optionalBody(TagOptions.class).orElse(new TagOptions(null, null));
        return bus.call(
                TableEndpoints.TAG,
                new TableEndpoints.Tagging(table(call), tag, options.snapshotId(), options.expiresAfter()));
    }

    private static Slice slice(ApiCall call) {
        int limit = call.limit(HIGHEST_LIMIT);
        long page = Math.min(call.number("page", 1), Integer.MAX_VALUE / limit);
        return new Slice(table(call), (int) (page - 1) * limit, limit);
    }

    private static TableName table(ApiCall call) {
        return new TableName(part(call, "namespace"), part(call, "table"));
    }

    private static String part(ApiCall call, String parameter) {
        var name = call.path(parameter);
        if (!name.matches("\\P{Cc}{1,255}")) {
            throw TarnException.invalid(
                    "the name of the %s is over 255 characters long, or has a control character. Correct it."
                            .formatted(parameter));
        }
        return name;
    }
}
