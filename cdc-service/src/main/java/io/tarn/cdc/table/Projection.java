package io.tarn.cdc.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarn.cdc.schema.TableDefinition;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.definition.Partitioning;
import io.tarn.common.definition.TableLayout;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.MirrorShape;
import io.tarn.common.stream.TableShape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;

/** How a source table's rows become a lake table's: columns left out, hashed or given another type. */
public final class Projection {
    private static final String RESERVED_PREFIX = "_tarn_";

    private final TableDefinition definition;
    private final Choices choices;
    private final Role role;
    private final List<Field> sourceFields;
    private final List<Field> fields = new ArrayList<>();
    private final List<Conversion> conversions = new ArrayList<>();
    private final List<Integer> sourceColumns = new ArrayList<>();
    private final List<String> names;
    private final boolean keyed;
    private final TableShape shape;

    /** Fails, naming the column, if the choices do not fit the table. */
    public Projection(TableDefinition definition, Choices choices, Role role) {
        this.definition = definition;
        this.choices = choices;
        this.role = role;
        sourceFields = definition.fields();
        var table = definition.name().toString();
        for (int column = 0; column < sourceFields.size(); column++) {
            var field = sourceFields.get(column);
            if (!choices.excludes(field.name())) {
                var conversion = conversion(field, table);
                fields.add(new Field(field.name(), conversion.type()));
                conversions.add(conversion);
                sourceColumns.add(column);
            }
        }
        if (fields.isEmpty()) {
            throw TarnException.invalid(
                    "all columns of table '%s' are left out. Exclude the table instead.".formatted(table));
        }
        names = fields.stream().map(Field::name).toList();
        keyed = !definition.key().isEmpty() && names.containsAll(definition.key());
        var lakeFields = role == Role.HISTORY
                ? Stream.concat(fields.stream(), History.FIELDS.stream()).toList()
                : fields;
        var partitioning = role == Role.CASCADE_STATE
                ? Partitioning.NONE
                : choices.effective().partition();
        partitioning.check(table, lakeFields);
        shape = new TableShape(
                lakeFields,
                role == Role.HISTORY ? List.of() : identity(),
                partitioning,
                choices.retention(),
                choices.deletionVectors(),
                choices.mirrored() ? mirrorShape(role) : null);
    }

    private MirrorShape mirrorShape(Role role) {
        var required = new HashSet<String>();
        var types = new HashMap<String, String>();
        for (int column = 0; column < fields.size(); column++) {
            var name = names.get(column);
            boolean alwaysFits = !(conversions.get(column) instanceof Conversion.ExactNumber);
            if (role != Role.HISTORY
                    && alwaysFits
                    && !definition.columns().get(sourceColumn(column)).nullable()) {
                required.add(name);
            }
            var override = choices.typeOf(name);
            if (override != null && isClickHouseType(override)) {
                types.put(name, override);
            }
        }
        var sortedBy = new ArrayList<>(
                choices.effective().key().stream().filter(names::contains).toList());
        if (role == Role.HISTORY) {
            History.FIELDS.forEach(field -> required.add(field.name()));
            sortedBy.add(History.FIELDS.getLast().name());
        }
        var layout = requireNonNullElse(choices.effective().create(), TableLayout.DEFAULTS);
        return new MirrorShape(keyed, required, sortedBy, types, role == Role.CASCADE_STATE ? null : layout);
    }

    /** The mirror converts to those itself. The lake's types are written in lower case. */
    private boolean isClickHouseType(String type) {
        return choices.mirrored() && type.matches("(?s)[A-Z].*") && !type.equals("String");
    }

    /** All that another instance needs to make the same projection. */
    public record Recipe(TableDefinition definition, Choices choices, Role role) {}

    public Recipe recipe() {
        return new Recipe(definition, choices, role);
    }

    public TableDefinition definition() {
        return definition;
    }

    public TableShape shape() {
        return shape;
    }

    /** The columns that come from the source. */
    public List<Field> fields() {
        return fields;
    }

    public List<String> names() {
        return names;
    }

    /** Whether the source guarantees that no two rows have the same {@link #identity}. */
    public boolean isKeyed() {
        return keyed;
    }

    /** The columns by which a change finds its row. */
    public List<String> identity() {
        return keyed ? definition.key() : names;
    }

    /** The columns that name a row to people. */
    public List<String> label() {
        var chosen = choices.effective().key();
        return keyed || chosen.isEmpty() || !names.containsAll(chosen) ? identity() : chosen;
    }

    public int sourceColumn(int column) {
        return sourceColumns.get(column);
    }

    /** Whether the lake has the column with its own values and type. */
    public boolean isPlain(String column) {
        int index = names.indexOf(column);
        return index >= 0
                && conversions
                        .get(index)
                        .equals(new Conversion.Same(
                                sourceFields.get(sourceColumn(index)).type()));
    }

    /** Whether the same source rows give the same lake rows under both. */
    public boolean hasSameValuesAs(Projection other) {
        return fields.equals(other.fields) && conversions.equals(other.conversions);
    }

    /** Whether what the lake holds in a column is still right after the source column was altered without loss. */
    public boolean continues(String column, Projection earlier, String formerName) {
        int now = names.indexOf(column);
        int then = earlier.names.indexOf(formerName);
        if (now < 0 || then < 0) {
            return now < 0;
        }
        return (isPlain(column) && earlier.isPlain(formerName))
                || (conversions.get(now).equals(earlier.conversions.get(then))
                        && sourceFields
                                .get(sourceColumn(now))
                                .type()
                                .equals(earlier.sourceFields
                                        .get(earlier.sourceColumn(then))
                                        .type()));
    }

    public Batch apply(Batch source) {
        if (fields.equals(sourceFields) && conversions.stream().allMatch(Conversion.Same.class::isInstance)) {
            return source;
        }
        var out = new BatchBuilder(fields, source.size());
        for (int row = 0; row < source.size(); row++) {
            for (int column = 0; column < fields.size(); column++) {
                append(column, source, sourceColumn(column), sourceFields.get(sourceColumn(column)), row, out, column);
            }
            out.endRow();
        }
        return out.build();
    }

    /** Appends a source value as the lake's {@code column} would hold it. */
    public void append(
            int column, Batch source, int sourceColumn, Field sourceField, int row, BatchBuilder out, int outColumn) {
        var values = source.column(sourceColumn);
        var conversion = conversions.get(column);
        if (!values.isNull(row) && conversion.append(sourceField.type(), values, row, out.column(outColumn))) {
            return;
        }
        var text = ValueText.of(sourceField, source, sourceColumn, row);
        if (text == null) {
            out.column(outColumn).appendNull();
        } else if (conversion.type() == DataType.Primitive.STRING) {
            ((BytesVector) out.column(outColumn))
                    .append(
                            conversion instanceof Conversion.Hashed
                                    ? Conversion.Hashed.hash(text.getBytes(UTF_8))
                                    : text);
        } else {
            out.appendUnmapped(outColumn, text);
        }
    }

    private Conversion conversion(Field field, String table) {
        if (field.name().startsWith(RESERVED_PREFIX)) {
            throw new TarnException(
                    ErrorCode.UNSUPPORTED_TYPE,
                    "column '%s' of table '%s' has a name that Tarn keeps for its own. Add it to exclude_columns."
                            .formatted(field.name(), table));
        }
        if (choices.hashes(field.name())) {
            return new Conversion.Hashed();
        }
        var override = choices.typeOf(field.name());
        return override == null || isClickHouseType(override)
                ? new Conversion.Same(field.type())
                : Conversion.to(override, field, table);
    }

    /** A protected column that is missing may be there under another name, in the clear. */
    public void checkColumnsExist() {
        var present = sourceFields.stream().map(Field::name).toList();
        var options = choices.effective();
        Stream.of(
                        options.key(),
                        options.excludeColumns(),
                        options.hashColumns(),
                        options.types().keySet())
                .flatMap(Collection::stream)
                .filter(column -> !present.contains(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new TarnException(
                            ErrorCode.UNKNOWN_COLUMN,
                            "table '%s' has no column '%s', which the job's options name. Choose from %s."
                                    .formatted(definition.name(), column, present));
                });
    }
}
