package io.tarn.query.load.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.definition.LoadSpec;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.NewTable;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.Names;
import io.tarn.query.load.type.Shape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings a run's rows to where only the handover is left. It first tries the quick ways, which tell no more than that
 * something is wrong. Then it looks at every record, for fields and types that are new and for the bad ones.
 */
public final class Stager {
    private static final int RUNS_WITHOUT_HASTE = 20;

    private final Setting setting;
    private final @Nullable DeadLetters deadLetters;
    private final Consumer<String> news;
    private boolean hasJustCreatedTarget;

    /** After good records have failed a hasty attempt, the next ones are likely to. */
    private int runsWithoutHaste;

    /** @param types those inferred for a text's fields */
    public record Staged(
            List<Handover> handovers,
            long records,
            long rows,
            long deleted,
            long deadLetters,
            Map<String, ColumnType> types) {}

    /** @param news hears what users should know has changed */
    public Stager(
            Tools tools, LoadSpec spec, Scratch scratch, @Nullable DeadLetters deadLetters, Consumer<String> news) {
        setting = Setting.of(tools, spec, Target.name(spec.into().table(), scratch.clickHouse()), scratch);
        this.deadLetters = deadLetters;
        this.news = news;
    }

    public Staged stage(Rows rows, Map<String, ColumnType> known, Window window, DeadLetters.@Nullable Retry retry) {
        hasJustCreatedTarget = false;
        var first = rows instanceof Rows.Text text
                        && known.isEmpty()
                        && text.types().isEmpty()
                ? Inference.bySample(text, setting.sql())
                : known;
        if (retry == null) {
            var hasty = runsWithoutHaste == 0 && !(rows instanceof Rows.Query)
                    ? hopefully(rows, first, window, Care.HASTY)
                    : Optional.<Staged>empty();
            var quick = hasty.or(() -> hopefully(rows, first, window, Care.QUICK));
            if (quick.isPresent()) {
                runsWithoutHaste =
                        hasty.isPresent() ? 0 : runsWithoutHaste == 0 ? RUNS_WITHOUT_HASTE : runsWithoutHaste - 1;
                return quick.get();
            }
        }
        dropIfJustCreated();
        var types = rows instanceof Rows.Text text && text.types().isEmpty()
                ? Shape.widened(known, Inference.byAll(text, setting.sql()))
                : known;
        var staged = setting.reading(() -> attempt(rows, types, window, Care.CAREFUL, retry));
        types.forEach((field, type) -> {
            if (!known.isEmpty() && !type.equals(known.get(field))) {
                news.accept("The field '%s' is now read as %s.".formatted(field, type.sql()));
            }
        });
        return staged;
    }

    private Optional<Staged> hopefully(Rows rows, Map<String, ColumnType> types, Window window, Care care) {
        try {
            return Optional.of(setting.reading(() -> attempt(rows, types, window, care, null)));
        } catch (TarnException failure) {
            // A hasty attempt's failure may quote signed headers. If it is no matter of haste, it comes again.
            if (care != Care.HASTY && !Faults.mayBeOfRecords(failure)) {
                throw failure;
            }
            setting.scratch().endRun();
            return Optional.empty();
        }
    }

    private Staged attempt(
            Rows rows, Map<String, ColumnType> types, Window window, Care care, DeadLetters.@Nullable Retry retry) {
        var existing = setting.target();
        if (!setting.scratch().findDatabase()) {
            setting.scratch()
                    .clickHouse()
                    .execute(NewTable.database(
                            setting.table().namespace(), setting.spec().into().onCluster()));
            setting.scratch().findDatabase();
        }
        boolean setsAside =
                care == Care.CAREFUL && (retry != null || setting.spec().onError() == LoadSpec.OnError.DEAD_LETTER);
        var mailbox = setsAside ? requireNonNull(deadLetters).mailbox(setting.scratch()) : null;
        Consumer<Letter> stop = letter -> {
            throw letter.asProblem();
        };
        var attempt =
                new Attempt(setting, rows, types, existing, care, requireNonNullElse(mailbox, stop), Long.MAX_VALUE);
        var stages = new Stages(setting.scratch());

        var written = new Written(0, 0, 0);
        if (!(rows instanceof Rows.Text text
                && types.isEmpty()
                && text.types().isEmpty()
                && setting.declared().isEmpty())) {
            written = write(attempt, rows, existing, window, stages);
        } else if (care == Care.CAREFUL) {
            // No record has a field, so there is nothing for the SQL to read.
            attempt.land(false);
        } else {
            throw Faults.suspicion();
        }
        long records = attempt.confirm(written.read());
        long bad = mailbox == null ? 0 : mailbox.stage(stages, retry);
        return new Staged(stages.handovers(), records, written.rows(), written.deleted(), bad, types);
    }

    private record Written(long read, long rows, long deleted) {}

    private Written write(Attempt attempt, Rows rows, @Nullable Target existing, Window window, Stages stages) {
        var result = attempt.plan(window);
        if (existing != null && rows instanceof Rows.Query query) {
            query.renamed().forEach((old, now) -> requireRenamed(existing, result, old, now));
        }
        var target = setting.spec().into().create() ? fitted(existing, result) : requireNonNull(existing);
        var mapping = Mapping.of(result, target, setting.spec());
        attempt.land(target.mindsOrder());
        attempt.sortOut(mapping, target);
        var stage = stages.write(target, mapping.columns(), mapping.select(attempt.query()), attempt.options());
        if (!(rows instanceof Rows.Query query)) {
            return new Written(stage.read(), stage.rows(), 0);
        }
        var removals = new Removals(setting, target, mapping, query.key(), attempt);
        var found = removals.find(query, attempt, stage.table());
        found.ifPresent(leaving -> stages.removeFirst(stage, leaving.removal()));
        return new Written(
                stage.read(), stage.rows(), found.map(Removals.Found::rows).orElse(0L));
    }

    /** Otherwise the rows that do not change would keep their values under the old name. */
    private void requireRenamed(Target target, List<Column> result, String old, String now) {
        var names = result.stream().map(Column::name).toList();
        if (setting.spec().mapColumns() == LoadSpec.MapColumns.BY_NAME
                && Names.find(now, names).isPresent()
                && target.column(old).isPresent()
                && (Names.find(old, names).isEmpty() || target.column(now).isEmpty())) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the source's column '%s' is now named '%s', and the target has its values under the old name. Run ALTER TABLE %s RENAME COLUMN %s TO %s, or reset the load."
                            .formatted(old, now, Quote.name(target.name()), Quote.name(old), Quote.name(now)));
        }
    }

    /** Creates the table, or adds the columns that it lacks. */
    private Target fitted(@Nullable Target existing, List<Column> result) {
        var clickHouse = setting.scratch().clickHouse();
        if (existing == null) {
            setting.scratch().execute(setting.blueprint().statement(result), Map.of());
            hasJustCreatedTarget = true;
            return Target.get(clickHouse, setting.table());
        }
        return setting.blueprint()
                .alteration(existing, result)
                .map(statement -> {
                    setting.scratch().execute(statement, Map.of());
                    news.accept("The result has new columns: " + statement);
                    return Target.get(clickHouse, setting.table());
                })
                .orElse(existing);
    }

    /** Its types came from a sample, and all the records may ask for wider ones. */
    private void dropIfJustCreated() {
        if (hasJustCreatedTarget && setting.spec().into().onCluster() == null) {
            setting.scratch().execute("DROP TABLE IF EMPTY %s SYNC".formatted(Quote.name(setting.table())), Map.of());
        }
    }
}
