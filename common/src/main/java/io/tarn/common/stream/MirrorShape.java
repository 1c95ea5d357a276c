package io.tarn.common.stream;

import io.tarn.common.definition.TableLayout;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a mirror needs to know of a table, beyond its columns and key.
 *
 * @param unique whether no two rows have the same key
 * @param required the columns that the source never leaves null, though a date among them may not exist
 * @param sortedBy the columns that name a row to people
 * @param types ClickHouse's types in place of the usual ones, by column
 * @param layout null for a table that users do not see
 */
public record MirrorShape(
        boolean unique,
        Set<String> required,
        List<String> sortedBy,
        Map<String, String> types,
        @Nullable TableLayout layout) {}
