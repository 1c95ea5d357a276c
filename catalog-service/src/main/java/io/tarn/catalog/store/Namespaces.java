package io.tarn.catalog.store;

import com.fasterxml.jackson.core.type.TypeReference;
import io.tarn.common.json.Json;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.vertx.pgclient.PgException;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.jspecify.annotations.Nullable;

/** The tree of namespaces, and their properties. */
public final class Namespaces {
    private static final TypeReference<Map<String, String>> PROPERTIES = new TypeReference<>() {};
    private static final String SELECT = "SELECT properties FROM namespaces WHERE name = $1";

    private final Database database;

    public Namespaces(Database database) {
        this.database = database;
    }

    /** Missing parents are created too. */
    public static void create(Sql transaction, Namespace namespace, Map<String, String> properties) {
        var key = Names.key(namespace);
        String parent = null;
        for (int depth = 1; depth < namespace.length(); depth++) {
            var ancestor = Names.key(Namespace.of(Arrays.copyOf(namespace.levels(), depth)));
            insert(transaction, ancestor, parent, Map.of());
            parent = ancestor;
        }
        if (!insert(transaction, key, parent, properties)) {
            throw new AlreadyExistsException("Namespace already exists: %s", namespace);
        }
    }

    /** Only for namespaces of one level. */
    public static void createIfMissing(Sql transaction, Collection<String> names) {
        transaction.update("INSERT INTO namespaces (name) SELECT unnest($1::text[]) ON CONFLICT DO NOTHING", (Object)
                names.toArray(String[]::new));
    }

    /**
     * The page's {@code after} is a last level.
     *
     * @param among null for all
     */
    public List<Namespace> children(Namespace parent, @Nullable List<Namespace> among, Page page) {
        var keys = among == null ? null : among.stream().map(Names::key).toArray(String[]::new);
        String parentKey = null;
        if (!parent.isEmpty()) {
            requireExists(parent);
            parentKey = Names.key(parent);
        }
        return database.query("""
                        SELECT name FROM namespaces
                        WHERE parent IS NOT DISTINCT FROM $1::text AND name > concat($1::text || chr(31), $2::text)
                        AND ($4::text[] IS NULL OR name = ANY ($4)) ORDER BY name LIMIT $3""", parentKey, page.after(), page.size(), keys).stream()
                .map(row -> Names.namespace(row.getString(0)))
                .toList();
    }

    /** The one whose levels, joined by dots, read so. A namespace of one level that has dots in it comes first. */
    public Namespace named(String text) {
        return !text.contains(".")
                ? Namespace.of(text)
                : Names.namespace(database.first(
                                "SELECT name FROM namespaces WHERE replace(name, chr(31), '.') = $1 ORDER BY name DESC LIMIT 1",
                                text)
                        .map(row -> row.getString(0))
                        .orElse(text));
    }

    public void requireExists(Namespace namespace) {
        properties(namespace);
    }

    public Map<String, String> properties(Namespace namespace) {
        return read(database, SELECT, namespace);
    }

    /** @return the properties as they were before */
    public static Map<String, String> update(
            Sql transaction, Namespace namespace, Map<String, String> updates, Collection<String> removals) {
        var before = read(transaction, SELECT + " FOR NO KEY UPDATE", namespace);
        var after = new LinkedHashMap<>(before);
        after.putAll(updates);
        removals.forEach(after::remove);
        transaction.update(
                "UPDATE namespaces SET properties = $2 WHERE name = $1", Names.key(namespace), Json.write(after));
        return before;
    }

    public static void drop(Sql transaction, Namespace namespace) {
        try {
            if (transaction.update("DELETE FROM namespaces WHERE name = $1", Names.key(namespace)) == 0) {
                throw missing(namespace);
            }
        } catch (PgException e) {
            throw Refusal.BROKEN_REFERENCE.is(e)
                    ? new NamespaceNotEmptyException("Namespace %s is not empty. Drop what it holds first.", namespace)
                    : e;
        }
    }

    static NoSuchNamespaceException missing(Namespace namespace) {
        return new NoSuchNamespaceException("Namespace does not exist: %s", namespace);
    }

    private static Map<String, String> read(Sql sql, String select, Namespace namespace) {
        return Json.read(
                sql.first(select, Names.key(namespace))
                        .orElseThrow(() -> missing(namespace))
                        .getString(0),
                PROPERTIES);
    }

    private static boolean insert(Sql sql, String key, @Nullable String parent, Map<String, String> properties) {
        return sql.update(
                        "INSERT INTO namespaces (name, parent, properties) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                        key,
                        parent,
                        Json.write(properties))
                == 1;
    }
}
