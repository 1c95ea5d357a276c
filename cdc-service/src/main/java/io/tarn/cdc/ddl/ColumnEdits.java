package io.tarn.cdc.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.PlaceContext;
import io.tarn.cdc.schema.Column;
import io.tarn.cdc.schema.TableDefinition;
import io.tarn.cdc.type.Collation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The column clauses of one ALTER TABLE. They are not steps: as in the server, each names a column of the table as it
 * was, and only FIRST and AFTER see the new names.
 */
final class ColumnEdits {
    /** @param former null for a new column */
    record Slot(@Nullable Column former, Column column) {}

    /** Makes the column, once the table's new default collation is known. */
    interface Maker {
        Column make(@Nullable Collation tableCollation);
    }

    private record Edit(
            @Nullable Column former, Maker maker, @Nullable PlaceContext place) {}

    private final TableDefinition before;
    private final Set<Column> touched = new HashSet<>();
    private final List<Edit> edits = new ArrayList<>();

    ColumnEdits(TableDefinition before) {
        this.before = before;
    }

    boolean isEmpty() {
        return touched.isEmpty() && edits.isEmpty();
    }

    void add(Maker maker, @Nullable PlaceContext place) {
        edits.add(new Edit(null, maker, place));
    }

    void change(Column former, Maker maker, @Nullable PlaceContext place) {
        drop(former);
        edits.add(new Edit(former, maker, place));
    }

    void drop(Column former) {
        if (!touched.add(former)) {
            throw new Unsure("two of its clauses name one column");
        }
    }

    List<Slot> apply(@Nullable Collation tableCollation) {
        var made = new LinkedHashMap<Slot, Edit>();
        edits.forEach(edit -> made.put(new Slot(edit.former(), edit.maker().make(tableCollation)), edit));
        var slots = new ArrayList<Slot>();
        for (var former : before.columns()) {
            if (touched.contains(former)) {
                made.keySet().stream()
                        .filter(slot -> former.equals(slot.former()))
                        .forEach(slots::add);
            } else {
                slots.add(new Slot(former, former));
            }
        }
        made.forEach((slot, edit) -> place(slot, edit.place(), slots));
        if (slots.stream()
                        .map(slot -> slot.column().name().toLowerCase(Locale.ROOT))
                        .distinct()
                        .count()
                < slots.size()) {
            throw new Unsure("it adds a column that was already known");
        }
        return slots;
    }

    private void place(Slot slot, @Nullable PlaceContext place, List<Slot> slots) {
        if (place == null) {
            if (slot.former() == null) {
                slots.add(slot);
            }
            return;
        }
        slots.remove(slot);
        slots.add(place.FIRST_SYMBOL() == null ? indexOf(place.identifier().getText(), slots) + 1 : firstIndex(), slot);
    }

    /** MySQL keeps a key that it generated in front, and a user's column may look just like one. */
    private int firstIndex() {
        var first = before.columns().getFirst();
        if (first.isNamed("my_row_id") && first.autoIncrement()) {
            throw new Unsure("it puts a column before a key that the server may have generated");
        }
        return 0;
    }

    private static int indexOf(String name, List<Slot> slots) {
        return IntStream.range(0, slots.size())
                .filter(index -> slots.get(index).column().isNamed(name))
                .findFirst()
                .orElseThrow(() -> new Unsure("it places a column after one that is not known"));
    }
}
