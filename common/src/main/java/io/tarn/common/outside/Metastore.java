package io.tarn.common.outside;

import io.tarn.common.problem.TarnException;
import io.tarn.common.warehouse.OutsideFiles;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.BaseTransaction;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** A catalog behind one of Iceberg's clients, which swaps one table's metadata at a time: JDBC, Hive or Glue. */
sealed class Metastore implements Client, Committer permits RestServer {
    final Catalog catalog;
    private final SupportsNamespaces namespaces;
    private final Closeable resources;
    private final OutsideFiles files;

    Metastore(Catalog catalog, Closeable resources, OutsideFiles files) {
        this.catalog = catalog;
        this.resources = resources;
        this.files = files;
        namespaces = (SupportsNamespaces) catalog;
    }

    @Override
    public List<Namespace> namespacesIn(Namespace parent) {
        try {
            // A server that knows no nesting may answer with the top level again.
            return namespaces.listNamespaces(parent).stream()
                    .filter(child -> child.length() == parent.length() + 1)
                    .toList();
        } catch (NoSuchNamespaceException e) {
            if (parent.isEmpty()) {
                throw e;
            }
            return List.of();
        }
    }

    @Override
    public List<String> tablesIn(Namespace namespace) {
        try {
            return catalog.listTables(namespace).stream()
                    .map(TableIdentifier::name)
                    .toList();
        } catch (NoSuchNamespaceException _) {
            return List.of();
        }
    }

    @Override
    public Optional<OutsideTable> load(TableIdentifier table) {
        try {
            // Iceberg also answers to names such as orders.files, with tables that only it can read.
            return catalog.loadTable(table) instanceof BaseTable found
                    ? Optional.of(new OutsideTable(table, found.operations()))
                    : Optional.empty();
        } catch (NoSuchTableException | NoSuchNamespaceException missing) {
            return Optional.empty();
        }
    }

    @Override
    public OutsideFiles files() {
        return files;
    }

    @Override
    public String proposedLocation(TableIdentifier table) {
        throw TarnException.invalid(
                "the destination has no 'warehouse', so new tables have no place. Give its connection one.");
    }

    @Override
    public boolean hasMultiTableCommits() {
        return false;
    }

    @Override
    public void create(TableIdentifier table, List<MetadataUpdate> changes) {
        createNamespaceOf(table);
        var metadata = Committer.applied(null, changes);
        var creation = (BaseTransaction) catalog.buildTable(table, metadata.schema())
                .withLocation(metadata.location())
                .createTransaction();
        creation.underlyingOps().commit(null, metadata);
    }

    @Override
    public void update(List<Update> tables) {
        for (Update update : tables) {
            var base = update.table().metadata();
            update.table().operations().commit(base, Committer.applied(base, update.changes()));
        }
    }

    @Override
    public void rename(TableIdentifier from, TableIdentifier to) {
        createNamespaceOf(to);
        catalog.renameTable(from, to);
    }

    @Override
    public void drop(TableIdentifier table) {
        catalog.dropTable(table, false);
    }

    @Override
    public void close() throws IOException {
        resources.close();
    }

    void createNamespaceOf(TableIdentifier table) {
        try {
            if (!namespaces.namespaceExists(table.namespace())) {
                namespaces.createNamespace(table.namespace());
            }
        } catch (AlreadyExistsException _) {
            // Another job was quicker.
        }
    }
}
