package io.tarn.common.outside;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.bus.Nothing;
import io.tarn.common.definition.IcebergConnection;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.common.warehouse.OutsideFiles;
import io.tarn.common.warehouse.Warehouse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One {@code iceberg} connection. Its calls wait, and their failures name it and hold none of its secrets. */
public final class OutsideCatalog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OutsideCatalog.class);

    /** Far shorter than vended keys last. */
    private static final Duration KEYS_KEPT = Duration.ofMinutes(1);

    private final String name;
    private final IcebergConnection spec;
    private final Map<String, String> fileProperties;
    private final Cache<TableName, FileIO> filesByTable =
            Caffeine.newBuilder().maximumSize(1_000).expireAfterWrite(KEYS_KEPT).build();
    private @Nullable Client client;

    public OutsideCatalog(String name, IcebergConnection spec) {
        this.name = name;
        this.spec = spec;
        fileProperties = Clients.fileProperties(spec);
    }

    public String name() {
        return name;
    }

    public IcebergConnection spec() {
        return spec;
    }

    /** Fails unless the catalog answers, and takes the login. */
    public void logIn() {
        ask(opened -> opened.namespacesIn(Namespace.empty()));
    }

    /** At any depth, with their levels joined by dots. */
    public List<String> namespaces() {
        return ask(opened -> below(opened, Namespace.empty())
                .map(Namespace::toString)
                .sorted()
                .toList());
    }

    /** None if there is no such namespace. */
    public List<TableName> tablesIn(String namespace) {
        return ask(opened -> opened.tablesIn(levels(namespace))).stream()
                .sorted()
                .map(table -> new TableName(name, namespace, table))
                .toList();
    }

    public Optional<OutsideTable> load(TableName table) {
        return ask(opened -> opened.load(identifier(table)));
    }

    /** A REST catalog may vend keys that open only this table's files. */
    public FileIO filesOf(TableName table) {
        if (spec.catalog() != IcebergConnection.Kind.REST) {
            return OutsideFiles.with(fileProperties);
        }
        return filesByTable.get(
                table,
                _ -> load(table)
                        .orElseThrow(() -> new TarnException(
                                ErrorCode.UNKNOWN_TABLE,
                                "there is no table %s. SHOW TABLES lists them.".formatted(table)))
                        .io());
    }

    /** Where jobs put their tables: in the connection's warehouse, or else where a REST catalog proposes. */
    public Warehouse warehouse() {
        var root = spec.location();
        var files = write(Committer::files);
        if (root != null) {
            return new Warehouse(root, files, table -> Warehouse.folderIn(root, table));
        }
        return new Warehouse(name, files, table -> write(catalog -> catalog.proposedLocation(identifier(table))));
    }

    /** Writes and deletes one small file where a table of this name would lie. */
    public void checkWritable(TableName table) {
        var warehouse = warehouse();
        var folder = warehouse.newTableLocation(table);
        try {
            warehouse.io().newOutputFile(folder + "/check").createOrOverwrite().close();
            warehouse.deletePrefix(folder);
        } catch (IOException | RuntimeException e) {
            throw new TarnException(
                    ErrorCode.CATALOG_UNREACHABLE,
                    "a job cannot write to %s. It needs keys of the connection's own, as vended ones open only tables that exist: %s"
                            .formatted(folder, explain(e).detail()));
        }
    }

    public boolean isWritable() {
        return spec.catalog() != IcebergConnection.Kind.STORAGE;
    }

    public Nothing change(Consumer<Committer> work) {
        return write(committer -> {
            work.accept(committer);
            return Nothing.NOTHING;
        });
    }

    /** Fails with {@code UNSAFE_DESTINATION} if the catalog cannot commit atomically. */
    public <T> T write(Function<Committer, T> work) {
        if (!isWritable()) {
            throw new TarnException(
                    ErrorCode.UNSAFE_DESTINATION,
                    "'%s' is a storage catalog, which cannot commit atomically: two writers can overwrite each other's version. Write to a rest, jdbc, hive or glue catalog."
                            .formatted(name));
        }
        return ask(opened -> work.apply((Committer) opened));
    }

    /** Hive and Glue know only lower case. */
    public TableIdentifier identifier(TableName table) {
        return TableIdentifier.of(levels(table.namespace()), folded(table.table()));
    }

    /** The cause is left behind, since its text may hold a secret and would be logged. */
    public TarnException explain(Throwable failure) {
        var known = TarnException.from(failure);
        if (known.code() != ErrorCode.INTERNAL) {
            return known;
        }
        var causes = Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .map(cause ->
                        requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()))
                .map(text -> text.lines().findFirst().orElse(""))
                .toList();
        var text = Stream.of(causes.getFirst(), causes.getLast()).distinct().collect(joining(": "));
        for (Secret secret : spec.secrets()) {
            // A credential is id:secret, and a server may repeat either part.
            for (String part : secret.clearText().split(":", 2)) {
                text = part.isEmpty() ? text : text.replace(part, Secret.MASK);
            }
        }
        return new TarnException(
                ErrorCode.CATALOG_ERROR,
                "the catalog '%s' or its store failed (%.600s). Check that they are running, and the connection's addresses and keys."
                        .formatted(name, text));
    }

    @Override
    public synchronized void close() {
        try {
            if (client != null) {
                client.close();
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("The client of {} did not close cleanly", name);
        }
        client = null;
    }

    private <T> T ask(Function<Client, T> question) {
        try {
            return spec.catalog() == IcebergConnection.Kind.HIVE
                    ? HiveClients.within(() -> question.apply(client()))
                    : question.apply(client());
        } catch (RuntimeException | LinkageError e) {
            throw explain(e);
        }
    }

    private synchronized Client client() {
        if (client == null) {
            client = Clients.open(name, spec);
        }
        return client;
    }

    private static Stream<Namespace> below(Client client, Namespace parent) {
        return client.namespacesIn(parent).stream()
                .flatMap(child -> Stream.concat(Stream.of(child), below(client, child)));
    }

    private Namespace levels(String namespace) {
        return Namespace.of(folded(namespace).split("\\.", -1));
    }

    private String folded(String part) {
        return spec.catalog() == IcebergConnection.Kind.HIVE || spec.catalog() == IcebergConnection.Kind.GLUE
                ? part.toLowerCase(Locale.ROOT)
                : part;
    }
}
