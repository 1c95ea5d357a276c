package io.tarn.common.definition;

import io.tarn.common.problem.TarnException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;

/**
 * What a client of the catalog may do. Each entry is a namespace, with dots between its levels, or {@code *} for all. It
 * covers the namespaces inside it too, and who may write may read.
 */
public record CatalogRights(List<String> read, List<String> write) {
    private static final String EVERYWHERE = "*";
    private static final int MOST_ENTRIES = 1_000;
    private static final Pattern LEVEL = Pattern.compile("[^*\\p{Cntrl}]+");

    public static final CatalogRights ALL = new CatalogRights(List.of(), List.of(EVERYWHERE));
    public static final CatalogRights READ_ALL = new CatalogRights(List.of(EVERYWHERE), List.of());

    public CatalogRights {
        read = checked("read", read);
        write = checked("write", write);
    }

    public boolean mayRead(Namespace namespace) {
        return covers(read, namespace) || mayWrite(namespace);
    }

    public boolean mayWrite(Namespace namespace) {
        return covers(write, namespace);
    }

    /** The children of a namespace that are, or lead to, those that the entries name. */
    public List<Namespace> waysDownFrom(Namespace parent) {
        return Stream.concat(read.stream(), write.stream())
                .map(CatalogRights::namespace)
                .filter(granted -> granted.length() > parent.length() && isWithin(granted, parent))
                .map(granted -> Namespace.of(Arrays.copyOf(granted.levels(), parent.length() + 1)))
                .toList();
    }

    private static boolean covers(List<String> entries, Namespace namespace) {
        return entries.stream().anyMatch(entry -> isWithin(namespace, namespace(entry)));
    }

    private static boolean isWithin(Namespace inner, Namespace outer) {
        int depth = outer.length();
        return inner.length() >= depth && Arrays.equals(inner.levels(), 0, depth, outer.levels(), 0, depth);
    }

    private static Namespace namespace(String entry) {
        return entry.equals(EVERYWHERE) ? Namespace.empty() : Namespace.of(entry.split("\\.", -1));
    }

    private static List<String> checked(String field, @Nullable List<String> given) {
        var entries = Fields.list(field, given);
        if (entries.size() > MOST_ENTRIES) {
            throw TarnException.invalid("the field '%s' has over %d entries. Name a namespace that holds them instead."
                    .formatted(field, MOST_ENTRIES));
        }
        for (var entry : entries) {
            boolean named = entry.length() <= 255
                    && Arrays.stream(entry.split("\\.", -1)).allMatch(LEVEL.asMatchPredicate());
            if (!named && !entry.equals(EVERYWHERE)) {
                throw TarnException.invalid(
                        "'%.120s' in the field '%s' is not a namespace. Write it like sales or sales.eu, or * for all."
                                .formatted(entry, field));
            }
        }
        return entries;
    }
}
