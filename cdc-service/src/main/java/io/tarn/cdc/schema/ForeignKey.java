package io.tarn.cdc.schema;

import java.util.List;
import org.jspecify.annotations.Nullable;

public record ForeignKey(
        String name,
        List<String> columns,
        SourceName parent,
        List<String> parentColumns,
        Action onDelete,
        Action onUpdate) {
    /** What follows the table's name in a name that the server chose. A number comes after it. */
    public static final String GENERATED_INFIX = "_ibfk_";

    public enum Action {
        /** RESTRICT and NO ACTION; also SET DEFAULT, which InnoDB does not carry out. */
        NONE,
        CASCADE,
        SET_NULL;

        public static Action of(@Nullable String rule) {
            if ("CASCADE".equalsIgnoreCase(rule)) {
                return CASCADE;
            }
            return "SET NULL".equalsIgnoreCase(rule) ? SET_NULL : NONE;
        }
    }

    public ForeignKey withName(String name) {
        return new ForeignKey(name, columns, parent, parentColumns, onDelete, onUpdate);
    }

    public ForeignKey withColumns(List<String> columns) {
        return new ForeignKey(name, columns, parent, parentColumns, onDelete, onUpdate);
    }

    public ForeignKey withParent(SourceName parent, List<String> parentColumns) {
        return new ForeignKey(name, columns, parent, parentColumns, onDelete, onUpdate);
    }
}
