package io.tarn.catalog.store;

import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Sql;
import io.tarn.common.stream.TableName;
import io.tarn.common.warehouse.Warehouse;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.TableIdentifier;

/** Keeps each table in a folder of its own inside the warehouse, so that purging one never touches another. */
public final class Locations {
    private static final int LONGEST = 900;
    private static final Pattern ODD_PATH = Pattern.compile("//|/\\.{1,2}(/|$)|\\p{Cntrl}");

    private final Warehouse warehouse;

    public Locations(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    public String fresh(TableIdentifier table) {
        return warehouse.newTableLocation(new TableName(table.namespace().toString(), table.name()));
    }

    public void requireInWarehouse(String location) {
        if (!isInside(warehouse.location(), location) || location.length() > LONGEST) {
            throw TarnException.invalid(
                    "the location '%s' is not a plain path inside the warehouse. Choose one under %s/."
                            .formatted(location, warehouse.location()));
        }
    }

    /** In a transaction, other checks wait for its end. */
    public void requireFree(Sql sql, TableIdentifier table, String location) {
        requireInWarehouse(location);
        // A folder at the top could later receive a namespace's tables.
        if (location.indexOf('/', warehouse.location().length() + 1) < 0) {
            throw TarnException.invalid(
                    "the location '%s' is at the top of the warehouse, where namespaces go. Choose one like %s/%s/%s."
                            .formatted(location, warehouse.location(), table.namespace(), table.name()));
        }
        sql.execute("SELECT 1 FROM pg_advisory_xact_lock(hashtext('tarn table locations'))");
        var other = sql.first("""
                SELECT namespace, name FROM tables WHERE (namespace, name) <> ($1, $2)
                AND (starts_with(location || '/', $3) OR starts_with($3, location || '/')) LIMIT 1""", Names.key(table.namespace()), Names.table(table), location + "/");
        if (other.isPresent()) {
            throw TarnException.invalid(
                    "the location '%s' overlaps that of the table %s.%s. Choose another, or leave it out."
                            .formatted(
                                    location,
                                    Names.namespace(other.get().getString(0)),
                                    other.get().getString(1)));
        }
    }

    static boolean isInside(String folder, String location) {
        return location.startsWith(folder + "/")
                && !ODD_PATH.matcher(location.substring(folder.length())).find();
    }
}
