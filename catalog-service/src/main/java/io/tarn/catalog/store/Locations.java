package io.tarn.catalog.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.common.definition.CatalogRights;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Database;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.TableName;
import io.tarn.common.warehouse.Warehouse;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Keeps each table and view in a folder of its own inside the warehouse, so that none can reach into another. */
public final class Locations {
    private static final int LONGEST_BYTES = 900;
    /** What some store, engine or access policy would not take as it is written. */
    private static final Pattern ODD_PATH = Pattern.compile("/(\\.{0,2})(/|$)|[\\p{Cntrl}\\\\*?$#%]");

    /** A name that starts with the folder and a slash sorts before the folder and a 0. */
    private static final String OVERLAP = """
            SELECT FROM tables WHERE (namespace, name) <> ($1, $2) AND location = ANY ($4)
            UNION ALL
            SELECT FROM tables WHERE (namespace, name) <> ($1, $2) AND location > $3 || '/' AND location < $3 || '0'
            UNION ALL
            SELECT FROM tables, unnest(former_locations) AS former WHERE (namespace, name) <> ($1, $2)
            AND former_locations <> '{}' AND (former = ANY ($4) OR starts_with(former, $3 || '/'))""";

    private static final String STRAYS = """
            SELECT namespace FROM stray_folders WHERE location = ANY ($2) OR (location > $1 || '/' AND location < $1 || '0')""";

    private final Database database;
    private final Warehouse warehouse;

    public Locations(Database database, Warehouse warehouse) {
        this.database = database;
        this.warehouse = warehouse;
    }

    /** It needs no check, since it is random and no table can be around it. */
    public String fresh(TableIdentifier name) {
        return warehouse.newTableLocation(new TableName(Names.key(name.namespace()), name.name()));
    }

    /** A dropped table's files may stay. If they are in another namespace's folder, they do not become its. */
    public void noteDropped(Sql transaction, TableIdentifier name, Entry dropped) {
        var own = namespaceFolder(name);
        var folders = Stream.concat(Stream.of(dropped.location()), dropped.formerLocations().stream())
                .toList();
        transaction.update(
                "DELETE FROM stray_folders WHERE location = ANY ($1)", (Object) folders.toArray(String[]::new));
        transaction.update(
                "INSERT INTO stray_folders SELECT DISTINCT unnest($1::text[]), $2",
                folders.stream().filter(folder -> !isInside(own, folder)).toArray(String[]::new),
                Names.key(name.namespace()));
    }

    /**
     * Checks a location that a client chose, before anything is read or written there.
     *
     * @return the check to repeat in the commit's transaction, where no other can race it
     */
    public Consumer<Sql> claim(TableIdentifier name, String location, CatalogRights rights) {
        // Other namespaces' folders may hold dropped tables, which are not this client's to read or purge.
        var allowed = rights.mayWrite(Namespace.empty()) ? warehouse.location() : namespaceFolder(name);
        if (!isInside(allowed, location)) {
            throw TarnException.invalid(
                    "the location '%s' is not a plain path inside the warehouse. Choose one under %s/."
                            .formatted(location, allowed));
        }
        // A folder at the top could later receive a namespace's tables.
        if (location.indexOf('/', warehouse.location().length() + 1) < 0) {
            throw TarnException.invalid(
                    "the location '%s' is at the top of the warehouse, where namespaces go. Choose one like %s."
                            .formatted(location, fresh(name)));
        }
        requireApart(database, name, location, rights);
        return transaction -> {
            transaction.execute("SELECT 1 FROM pg_advisory_xact_lock(hashtext('tarn table locations'))");
            requireApart(transaction, name, location, rights);
        };
    }

    /** @param own the table's present or fresh location, which needs no check */
    public List<Consumer<Sql>> claimIfOther(TableIdentifier name, String own, String wanted, CatalogRights rights) {
        return wanted.equals(own) ? List.of() : List.of(claim(name, wanted, rights));
    }

    public static boolean isInside(String folder, String location) {
        return location.startsWith(folder + "/")
                && location.getBytes(UTF_8).length <= LONGEST_BYTES
                && !ODD_PATH.matcher(location.substring(folder.length())).find();
    }

    private String namespaceFolder(TableIdentifier name) {
        return fresh(name).replaceFirst("/[^/]+$", "");
    }

    private static void requireApart(Sql sql, TableIdentifier name, String location, CatalogRights rights) {
        var itAndItsParents = IntStream.rangeClosed(1, location.length())
                .filter(end -> end == location.length() || location.charAt(end) == '/')
                .mapToObj(end -> location.substring(0, end))
                .toArray(String[]::new);
        if (sql.first(OVERLAP + " LIMIT 1", Names.key(name.namespace()), Names.table(name), location, itAndItsParents)
                .isPresent()) {
            throw TarnException.invalid(
                    "the location '%s' overlaps that of another table or view. Choose another, or leave it out."
                            .formatted(location));
        }
        // Second, so that a table which is dropped meanwhile is found by one of the two.
        if (!sql.query(STRAYS, location, itAndItsParents).stream()
                .allMatch(row -> rights.mayWrite(Names.namespace(row.getString(0))))) {
            throw TarnException.invalid(
                    "the location '%s' overlaps that of a table dropped from a namespace which this client may not write. Choose another."
                            .formatted(location));
        }
    }
}
