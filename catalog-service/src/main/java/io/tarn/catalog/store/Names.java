package io.tarn.catalog.store;

import io.tarn.common.problem.TarnException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;

/** Names as PostgreSQL holds them. */
public final class Names {
    public static final String SEPARATOR = "\u001f";
    private static final int LONGEST = 255;
    private static final Pattern CONTROL = Pattern.compile("\\p{Cntrl}");

    private Names() {}

    /** @param key the levels, joined by the unit separator as in the REST spec's URLs */
    public static Namespace namespace(String key) {
        return Namespace.of(key.split(SEPARATOR, -1));
    }

    static String key(Namespace namespace) {
        var key = String.join(SEPARATOR, namespace.levels());
        checked("namespace", namespace.toString());
        Arrays.stream(namespace.levels()).forEach(level -> checked("namespace level", level));
        return key;
    }

    static String table(TableIdentifier table) {
        return checked("table", table.name());
    }

    private static String checked(String what, String name) {
        if (name.isEmpty() || name.length() > LONGEST || CONTROL.matcher(name).find()) {
            throw TarnException.invalid(
                    "a %s's name must have 1 to %d characters, and no control characters. Choose another."
                            .formatted(what, LONGEST));
        }
        return name;
    }
}
