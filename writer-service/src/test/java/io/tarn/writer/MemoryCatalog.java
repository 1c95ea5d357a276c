package io.tarn.writer;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.common.bus.Bus;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.catalog.CatalogEndpoints.Committed;
import io.tarn.common.catalog.CatalogEndpoints.PinnedTable;
import io.tarn.common.catalog.CatalogEndpoints.StreamCommit;
import io.tarn.common.catalog.CatalogEndpoints.StreamRecord;
import io.tarn.common.catalog.CatalogEndpoints.StreamTable;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.Warehouse;
import io.tarn.writer.commit.MetadataDraft;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** Stands in for the catalog service, for one stream. Metadata goes through real files. */
final class MemoryCatalog {
    private final Warehouse warehouse;
    private final Map<Integer, StreamTable> tables = new HashMap<>();
    private long number;
    private String position;

    /** The next commit is applied, but its sender hears of a time-out. */
    volatile boolean losesNextReply;

    MemoryCatalog(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    void serve(Bus bus) {
        bus.serveBlocking(CatalogEndpoints.LOAD_STREAM, _ -> load());
        bus.serveBlocking(CatalogEndpoints.COMMIT, this::commit);
        bus.serveBlocking(CatalogEndpoints.MAINTAIN, this::maintain);
        bus.serveBlocking(
                CatalogEndpoints.LIST_TABLES,
                _ -> load().tables().values().stream()
                        .map(table ->
                                new CatalogEndpoints.ListedTable(table.name().table(), "stream"))
                        .toList());
        bus.serveBlocking(
                CatalogEndpoints.PIN,
                names -> load().tables().values().stream()
                        .filter(table -> names.contains(table.name()))
                        .collect(toMap(StreamTable::name, table -> new PinnedTable(table.metadata(), null))));
    }

    synchronized StreamRecord load() {
        return new StreamRecord(number, position, Map.of(), Map.copyOf(tables));
    }

    TableMetadata metadata(int table) {
        return load().tables().get(table).metadata();
    }

    /** The table as another engine has it. What that engine commits shows once the action returns. */
    synchronized void asAnotherEngine(int table, Consumer<Table> action) {
        var old = tables.get(table);
        var draft = new MetadataDraft(old.metadata(), warehouse.io());
        action.accept(new BaseTable(draft, "table", _ -> {}));
        tables.put(table, new StreamTable(old.name(), store(draft.current()), old.behindSince()));
    }

    private synchronized TableMetadata maintain(CatalogEndpoints.TableCommit table) {
        checkBase(table);
        var written = store(table.metadata());
        tables.compute(table.table(), (_, old) -> new StreamTable(old.name(), written, old.behindSince()));
        return written;
    }

    private void checkBase(CatalogEndpoints.TableCommit table) {
        var old = tables.get(table.table());
        if (!Objects.equals(
                table.baseLocation(), old == null ? null : old.metadata().metadataFileLocation())) {
            throw new TarnException(ErrorCode.COMMIT_CONFLICT, table.name() + " has changed.");
        }
    }

    private synchronized Committed commit(StreamCommit commit) {
        commit.changed().forEach(this::checkBase);
        assertThat(commit.number()).isEqualTo(number + 1);
        var written = new HashMap<Integer, TableMetadata>();
        for (var table : commit.changed()) {
            written.put(table.table(), store(table.metadata()));
            var old = tables.get(table.table());
            tables.put(
                    table.table(),
                    new StreamTable(table.name(), written.get(table.table()), old == null ? null : old.behindSince()));
        }
        commit.removed()
                .forEach(table ->
                        warehouse.deletePrefix(tables.remove(table).metadata().location()));
        tables.replaceAll((id, table) -> new StreamTable(
                table.name(),
                table.metadata(),
                commit.behind().contains(id) ? requireNonNullElse(table.behindSince(), number) : null));
        number++;
        position = commit.checkpoint().position();
        if (losesNextReply) {
            losesNextReply = false;
            throw new TarnException(ErrorCode.TIMED_OUT, "the reply was lost.");
        }
        return new Committed(written);
    }

    private TableMetadata store(TableMetadata metadata) {
        var location = "%s/metadata/00000-%s.metadata.json".formatted(metadata.location(), UUID.randomUUID());
        TableMetadataParser.overwrite(metadata, warehouse.io().newOutputFile(location));
        return TableMetadataParser.read(warehouse.io(), location);
    }
}
