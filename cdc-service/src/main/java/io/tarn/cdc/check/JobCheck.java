package io.tarn.cdc.check;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.tarn.cdc.binlog.Position;
import io.tarn.cdc.capture.Bookmark;
import io.tarn.cdc.schema.SchemaReader;
import io.tarn.cdc.schema.SourceName;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.table.Projection;
import io.tarn.cdc.table.Selection;
import io.tarn.cdc.table.Tables;
import io.tarn.cdc.table.Target;
import io.tarn.common.bus.Bus;
import io.tarn.common.bus.Nothing;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.job.JobEndpoints;
import io.tarn.common.outside.OutsideEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.MirrorEndpoints;
import io.tarn.common.stream.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Checks a job's definition against its source and the lake, before it is stored. */
public final class JobCheck {
    private static final int MOST_NAMES = 50;

    private JobCheck() {}

    public static Nothing require(Source source, String job, JobSpec spec, Bus bus) {
        for (var table : preview(source, job, spec, bus)) {
            if (table.action() == MirrorEndpoints.Action.STOP) {
                throw MirrorEndpoints.taken(table.table());
            }
        }
        return Nothing.NOTHING;
    }

    /** Checks the job, and returns the tables that it would write. */
    public static List<MirrorEndpoints.PlannedTable> preview(Source source, String job, JobSpec spec, Bus bus) {
        spec.allDatabases().forEach(database -> Discovery.requireDatabase(source, database));
        PreCheck.require(source, spec, bus);
        var stream = bus.call(CatalogEndpoints.LOAD_STREAM, JobEndpoints.stream(job));
        var bookmark = Bookmark.parse(stream.checkpoint(), spec.mode());
        if (spec.existing() != JobSpec.Existing.REPLACE) {
            bookmark.checkCanContinueAs(spec.mode());
        }
        if (spec.startFrom() != null) {
            Position.start(source, spec.startFrom());
        }
        var selection = new Selection(job, spec, source.dialect());
        var reader = new SchemaReader(source);
        var tables = selection.tablesIn(reader);
        var selected = tables.stream().filter(selection::selects).toList();
        checkNamesExist(selection, tables, new Tables(stream.state(), bookmark.lastTable()));
        checkOptions(selection, reader, selected);
        checkReadable(source, selected);
        if (spec.destination().equals(ConnectionSpec.LAKE)) {
            checkNamesAreFree(selection, selected, JobEndpoints.stream(job), bus);
        } else if (spec.mirror() == null) {
            var wanted = new OutsideEndpoints.Wanted(JobEndpoints.stream(job), lakeNames(selection, selected));
            bus.call(OutsideEndpoints.CHECK_DESTINATION, new OutsideEndpoints.In<>(spec.destination(), wanted));
        }
        if (spec.mirror() == null) {
            return selected.stream()
                    .map(table -> new MirrorEndpoints.PlannedTable(
                            selection.label(table),
                            selection.lakeName(table, selection.role()).toString(),
                            stream.number() == 0 || spec.existing() == JobSpec.Existing.REPLACE
                                    ? MirrorEndpoints.Action.CREATE
                                    : MirrorEndpoints.Action.CONTINUE,
                            List.of()))
                    .toList();
        }
        var wanted = reader.describe(selected).values().stream()
                .map(definition -> new MirrorEndpoints.WantedTable(
                        selection.label(definition.name()),
                        selection.lakeName(definition.name(), selection.role()),
                        new Projection(definition, selection.choices(definition.name(), null), selection.role())
                                .shape()))
                .sorted(Comparator.comparing(MirrorEndpoints.WantedTable::source))
                .toList();
        return bus.call(MirrorEndpoints.PREVIEW, new MirrorEndpoints.Preview(job, spec, wanted));
    }

    /** A mistyped name would leave a table out, or a column in the clear. */
    private static void checkNamesExist(Selection selection, List<SourceName> tables, Tables earlier) {
        var spec = selection.spec();
        Stream.of(spec.include(), spec.exclude())
                .flatMap(List::stream)
                .filter(name -> !name.matches(".*[*?].*"))
                .forEach(name -> requireTable(selection, name, tables, earlier));
        spec.tables().keySet().forEach(name -> requireTable(selection, name, tables, earlier));
    }

    private static void requireTable(Selection selection, String name, List<SourceName> tables, Tables earlier) {
        if (Stream.concat(tables.stream(), earlier.all().stream().map(Target::source))
                .noneMatch(table -> selection.isNamed(table, name))) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_TABLE,
                    "the source has no table '%s' in %s. Choose from %s."
                            .formatted(
                                    name,
                                    selection.databases(),
                                    tables.stream()
                                            .limit(MOST_NAMES)
                                            .map(selection::label)
                                            .toList()));
        }
    }

    private static void checkOptions(Selection selection, SchemaReader reader, List<SourceName> selected) {
        var named = selected.stream()
                .filter(table ->
                        selection.isNamed(table, selection.choices(table, null).entry()))
                .toList();
        reader.describe(named)
                .forEach((table, definition) -> new Projection(
                                definition, selection.choices(table, null), selection.role())
                        .checkColumnsExist());
    }

    /** Any grant makes a table visible, but one on some columns hides the others. */
    private static void checkReadable(Source source, List<SourceName> selected) {
        for (var table : selected) {
            try {
                source.rows("SELECT * FROM %s LIMIT 0".formatted(table.quoted()));
            } catch (TarnException refused) {
                if (refused.code() == ErrorCode.SOURCE_ACCESS_DENIED) {
                    throw new TarnException(
                            refused.code(),
                            "the source's user cannot read all of table %s. Exclude it, or run GRANT SELECT ON %s TO %s;"
                                    .formatted(table, table.quoted(), PreCheck.account(source)),
                            refused);
                }
            }
        }
    }

    private static Set<TableName> lakeNames(Selection selection, List<SourceName> selected) {
        return selected.stream()
                .map(table -> selection.lakeName(table, selection.role()))
                .collect(toSet());
    }

    private static void checkNamesAreFree(Selection selection, List<SourceName> selected, String stream, Bus bus) {
        var wanted = lakeNames(selection, selected);
        for (var namespace : wanted.stream().map(TableName::namespace).collect(toSet())) {
            for (var table : bus.call(CatalogEndpoints.LIST_TABLES, namespace)) {
                var name = new TableName(namespace, table.name());
                if (wanted.contains(name) && !stream.equals(table.stream())) {
                    throw new TarnException(
                            ErrorCode.TABLE_NOT_OWNED,
                            "the lake already has a table %s, written by %s. Give the job another 'namespace', or drop that table."
                                    .formatted(name, requireNonNullElse(table.stream(), "another engine")));
                }
            }
        }
    }
}
