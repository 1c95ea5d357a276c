package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.batch.Vector;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gathers rows for one table in ClickHouse, and sends them in the background. One thread uses it at a time. */
final class Inserts {
    /** A load that has this much starts its insert, and sends further rows as they come. */
    private static final long STREAM_FROM_BYTES = 4 << 20;

    private final Workshop shop;
    private final TableName shownAs;
    private final Blueprint blueprint;
    private final Supplier<TableName> table;
    private final List<CompletableFuture<Void>> sent = new ArrayList<>();
    private @Nullable Insert open;

    /** @param table asked when rows are sent */
    Inserts(Workshop shop, TableName shownAs, Blueprint blueprint, Supplier<TableName> table) {
        this.shop = shop;
        this.shownAs = shownAs;
        this.blueprint = blueprint;
        this.table = table;
    }

    /** Each row gets the next version, which is also its {@link Blueprint#ROW}. */
    void addChanges(Batch batch, List<Operation> operations, long firstVersion) {
        var block = block(batch, firstVersion, row -> operations.get(row) == Operation.DELETE);
        block.addSeries(Blueprint.VERSION, firstVersion, 1);
        add(block);
    }

    /** @param firstNumber of {@link Blueprint#ROW} */
    void addLoaded(Batch batch, long version, long firstNumber) {
        var block = block(batch, firstNumber, null);
        block.addSeries(Blueprint.VERSION, version, 0);
        add(block);
        if (open != null && open.bytes() >= STREAM_FROM_BYTES) {
            start(open);
        }
    }

    void send() {
        if (open != null) {
            open.end();
            start(open);
            open = null;
        }
    }

    /** Returns once ClickHouse has all the rows. */
    void finish() {
        send();
        Server.finish(sent);
        sent.clear();
    }

    /** @param deleted null if no row is */
    private NativeBlock block(Batch batch, long firstNumber, @Nullable IntPredicate deleted) {
        var block = new NativeBlock(batch.size());
        for (int index = 0; index < blueprint.columns().size(); index++) {
            var column = blueprint.columns().get(index);
            var values = batch.column(index);
            check(column, values, batch, deleted);
            block.addValues(column.name(), column.wire(), column.nullable() || column.override() != null, values);
        }
        if (batch.unmapped() == null) {
            block.addNullTexts(Unmapped.COLUMN);
        } else {
            block.addValues(Unmapped.COLUMN, Wire.of("string"), true, batch.unmapped());
        }
        if (blueprint.kind() != Blueprint.Kind.KEYED) {
            block.addSeries(Blueprint.ROW, firstNumber, 1);
        }
        block.addFlags(Blueprint.DELETED, deleted);
        return block;
    }

    private void add(NativeBlock block) {
        if (open == null || !open.add(block)) {
            open = new Insert(block);
        }
        if (open.rows() >= shop.options().batchSize()) {
            send();
        }
    }

    private void start(Insert insert) {
        if (!insert.start()) {
            return;
        }
        Server.finish(sent.stream().filter(CompletableFuture::isDone).toList());
        sent.removeIf(earlier -> earlier.state() == CompletableFuture.State.SUCCESS);
        var copy = new Copy();
        var statement = statement(copy, table.get(), insert.headings());
        sent.add(shop.server().start(insert.bytes(), () -> {
            try {
                copy.run(shownAs, () -> shop.server().insert(statement, insert::writeTo));
            } finally {
                insert.end();
            }
        }));
    }

    private String statement(Copy copy, TableName into, List<NativeBlock.Heading> headings) {
        if (blueprint.columns().stream().allMatch(column -> column.override() == null)) {
            var names = headings.stream().map(NativeBlock.Heading::name).toList();
            return "INSERT INTO %s (%s)".formatted(Quote.name(into), Quote.names(names));
        }
        for (var heading : headings) {
            var name = Quote.name(heading.name());
            blueprint
                    .column(heading.name())
                    .ifPresentOrElse(column -> copy.convert(column, name, heading.type()), () -> copy.set(name, name));
        }
        var structure = headings.stream()
                .map(heading -> Quote.name(heading.name()) + " " + heading.type())
                .collect(joining(", "));
        return copy.statement(into, "input(%s)".formatted(Quote.text(structure)));
    }

    /** Of a deleted row, only the key need be known. */
    private void check(Column column, Vector values, Batch batch, @Nullable IntPredicate deleted) {
        if (column.wire().isTemporal()) {
            shop.farDates().check(shownAs, column, (LongVector) values);
        }
        for (int row = 0; !column.nullable() && values.hasNulls() && row < values.size(); row++) {
            if (values.isNull(row)
                    && (deleted == null || !deleted.test(row) || blueprint.key().contains(column.name()))) {
                throw new TarnException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "column '%s' of %s has the value %s, which a %s cannot hold. Take the column out of the table's 'ttl', or mend the row."
                                .formatted(
                                        column.name(),
                                        shownAs,
                                        batch.unmappedValues(row).getOrDefault(column.name(), "NULL"),
                                        column.storedType()));
            }
        }
    }
}
