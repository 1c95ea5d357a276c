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
        api.get("/namespaces", "Lists the lake's namespaces that have tables.")
                .lists(NamespaceEntry.class, _ -> namespaces());
        api.get("/namespaces/:namespace/tables", "Lists a namespace's tables.").lists(TableEntry.class, this::tables);
        api.get(TABLE, "Shows a table's columns, tags and health.")
                .returns(TableDescription.class, call -> bus.call(TableEndpoints.DESCRIBE, table(call)));
        api.get(TABLE + "/partitions", "Lists a table's partitions, by name.")
                .pages(
                        TableEndpoints.Partition.class,
                        HIGHEST_LIMIT,
                        (call, page) -> bus.call(TableEndpoints.PARTITIONS, slice(call, page)));
        api.get(TABLE + "/files", "Lists a table's files, by partition and path.")
                .pages(
                        TableEndpoints.File.class,
                        HIGHEST_LIMIT,
                        (call, page) -> bus.call(TableEndpoints.FILES, slice(call, page)));
        api.get(TABLE + "/snapshots", "Lists a table's snapshots, newest first.")
                .pages(
                        TableEndpoints.Snapshot.class,
                        HIGHEST_LIMIT,
                        (call, page) -> bus.call(TableEndpoints.SNAPSHOTS, slice(call, page)));
        api.put(TABLE + "/tags/:tag", "Makes a tag, or moves it.")
                .mayTake(TagOptions.class)
                .returns(TableDescription.Reference.class, this::tag);
        api.delete(TABLE + "/tags/:tag", "Removes a tag.")
                .does(call ->
                        bus.call(TableEndpoints.UNTAG, new TableEndpoints.Untagging(table(call), call.path("tag"))));
        api.post(TABLE + "/compact", "Merges a table's small files now.")
                .returns(TableDescription.Health.class, call -> bus.call(TableEndpoints.COMPACT, table(call)));
        api.post(TABLE + "/purge", "Erases deleted rows and dropped columns from all of a table's files.")
                .returns(TableDescription.Health.class, call -> bus.call(TableEndpoints.PURGE, table(call)));
    }

    /** The levels of a nested one are joined by dots. */
    private List<NamespaceEntry> namespaces() {
        var counts = new TreeMap<String, Long>();
        bus.call(CatalogEndpoints.ALL_TABLES, Nothing.NOTHING).stream()
                .map(TableName::namespace)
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

    private static Slice slice(ApiCall call, Page page) {
        return new Slice(table(call), page.offset(), page.wanted());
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
