package io.tarn.query.layer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tarn.common.stream.TableName;
import io.tarn.query.lake.DeletionVectors;
import io.tarn.query.lake.Lake;
import io.tarn.query.lake.Version;
import io.tarn.query.syntax.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Types.NestedField;

/** The tables that one refresh reads: lake tables as of one commit, and gold tables. */
public final class Inputs {
    private final Layer layer;
    private final Lake lake;
    private final ChangedRows changedRows;
    private final Map<TableName, Version> versions;
    private final Map<TableName, Mark> gold = new HashMap<>();
    private final List<TableName> missing = new ArrayList<>();

    /** @param goldMarks finds the mark of a gold table */
    public Inputs(
            Layer layer,
            Lake lake,
            Agreement agreement,
            ChangedRows changedRows,
            Function<TableName, Optional<Mark>> goldMarks) {
        this.layer = layer;
        this.lake = lake;
        this.changedRows = changedRows;
        versions = agreement.pin(layer.inputs());
        versions.values().forEach(DeletionVectors::refuseToFollow);
        for (TableName table : layer.inputs()) {
            if (!versions.containsKey(table)) {
                goldMarks.apply(table).ifPresentOrElse(mark -> gold.put(table, mark), () -> missing.add(table));
            }
        }
    }

    public List<TableName> missing() {
        return missing;
    }

    public Map<String, Mark.Input> marks() {
        var marks = new TreeMap<String, Mark.Input>();
        versions.forEach((name, version) -> marks.put(
                name.toString(),
                new Mark.Input(
                        version.metadata().uuid(),
                        version.snapshot() == null ? null : version.snapshot().snapshotId())));
        gold.forEach((name, mark) -> marks.put(name.toString(), new Mark.Input(mark.content(), null)));
        return marks;
    }

    public HiddenNulls hiddenNulls() {
        return new HiddenNulls(layer.query(), versions.values());
    }

    public Version version(TableName table) {
        return requireNonNull(versions.get(table));
    }

    public Stream<NestedField> columns() {
        return versions.values().stream().flatMap(version -> version.schema().columns().stream());
    }

    public String select(Version version) {
        return lake.select(version);
    }

    /** The statement with each lake table pinned. */
    public String pinned(Statement statement) {
        return statement.render(statement.references().stream()
                .filter(reference -> versions.containsKey(reference.name()))
                .collect(toMap(reference -> reference, reference -> select(version(reference.name())))));
    }

    /** The settings for reading these tables. */
    public Map<String, String> options() {
        var options = new HashMap<>(Lake.options(versions.values()));
        // A bare name must not find a table that Tarn does not watch.
        options.put("database", "INFORMATION_SCHEMA");
        return options;
    }

    /** The settings for reading the rows of a {@link Step}. */
    public Map<String, String> stepOptions() {
        var options = options();
        options.putAll(ChangedRows.OPTIONS);
        return options;
    }

    /** Whether nothing but compaction has happened since. */
    public boolean haveSameRowsAs(Mark old) {
        return marks().keySet().equals(old.inputs().keySet())
                && versions.keySet().stream()
                        .allMatch(table -> history(table, old).hasSameRows())
                && changedGold(old).findAny().isEmpty();
    }

    /** When the oldest change that {@code old} lacks was made, or a time before that. */
    public Instant firstChangeSince(Mark old) {
        var inLake = versions.keySet().stream()
                .map(table -> history(table, old))
                .filter(history -> !history.hasSameRows())
                .map(history -> history.firstChange().orElse(old.at()));
        return Stream.concat(inLake, changedGold(old).map(Mark::at))
                .min(Comparator.naturalOrder())
                .orElse(old.at());
    }

    /** The steps that take each lake table from where {@code old} has it to now. */
    public Map<TableName, List<Step>> stepsSince(Mark old) {
        var steps = new HashMap<TableName, List<Step>>();
        for (TableName table : layer.inputs()) {
            steps.put(
                    table,
                    stretches(table, old).stream()
                            .map(stretch -> changedRows.between(stretch.from(), stretch.to()))
                            .filter(step -> step.changed().findAny().isPresent())
                            .toList());
        }
        return steps;
    }

    /** The data and delete files that came or went between where {@code old} has a table and now. */
    public List<ContentFile<?>> filesChangedSince(TableName table, Mark old) {
        return stretches(table, old).stream()
                .flatMap(stretch -> changedRows.filesBetween(stretch.from(), stretch.to()).stream())
                .toList();
    }

    private List<History.Stretch> stretches(TableName table, Mark old) {
        if (!gold.isEmpty()) {
            throw new NeedsRebuild("it reads a gold table, which keeps no history");
        }
        return history(table, old).stretches();
    }

    private History history(TableName table, Mark old) {
        return new History(version(table), old.inputs().getOrDefault(table.toString(), new Mark.Input("", null)));
    }

    private Stream<Mark> changedGold(Mark old) {
        return gold.entrySet().stream()
                .filter(table -> !new Mark.Input(table.getValue().content(), null)
                        .equals(old.inputs().get(table.getKey().toString())))
                .map(Map.Entry::getValue);
    }
}
