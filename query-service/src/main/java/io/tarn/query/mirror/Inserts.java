package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.Unmapped;
import io.tarn.common.batch.Vector;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.stream.TableName;
import io.tarn.query.clickhouse.Quote;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;

/** Gathers rows for one table in ClickHouse, and sends them in the background. One thread uses it at a time. */
final class Inserts {
    private static final Wire TEXT = Wire.of("string");
    private static final Wire NUMBER = Wire.of("long");
    private static final Wire FLAG = Wire.of("boolean");

    private final Workshop shop;
    private final TableName shownAs;
    private final Blueprint blueprint;
    private final Supplier<TableName> table;
    private final List<CompletableFuture<Void>> sent = new ArrayList<>();
    private List<NativeBlock.Part> header = List.of();
    private List<ByteBuffer> blocks = new ArrayList<>();
    private long bytes;
    private long rows;

    /** @param table asked when rows are sent */
    Inserts(Workshop shop, TableName shownAs, Blueprint blueprint, Supplier<TableName> table) {
        this.shop = shop;
        this.shownAs = shownAs;
        this.blueprint = blueprint;
        this.table = table;
    }

    long bytes() {
        return bytes;
    }

    /** @param numbers the value of {@link Blueprint#ROW} for each row */
    void add(Batch batch, IntToLongFunction versions, IntToLongFunction numbers, IntPredicate deleted) {
        int size = batch.size();
        var parts = new ArrayList<NativeBlock.Part>();
        for (var column : blueprint.columns()) {
            var values = batch.column(parts.size());
            check(column, values, batch, deleted);
            parts.add(new NativeBlock.Part(
                    column.name(), column.wire(), column.nullable() || column.override() != null, values));
        }
        parts.add(new NativeBlock.Part(
                Unmapped.COLUMN,
                TEXT,
                true,
                batch.unmapped() == null ? TEXT.type().nulls(size) : batch.unmapped()));
        if (blueprint.kind() != Blueprint.Kind.KEYED) {
            parts.add(new NativeBlock.Part(Blueprint.ROW, NUMBER, false, filled(size, numbers)));
        }
        parts.add(new NativeBlock.Part(Blueprint.VERSION, NUMBER, false, filled(size, versions)));
        parts.add(new NativeBlock.Part(Blueprint.DELETED, FLAG, false, filled(size, row -> deleted.test(row) ? 1 : 0)));
        var block = NativeBlock.of(parts);
        header = parts;
        blocks.add(block);
        bytes += block.capacity();
        rows += size;
        if (rows >= shop.options().batchSize()) {
            send();
        }
    }

    void send() {
        if (rows == 0) {
            return;
        }
        Server.finish(sent.stream().filter(CompletableFuture::isDone).toList());
        sent.removeIf(insert -> insert.state() == CompletableFuture.State.SUCCESS);
        var copy = new Copy();
        var statement = statement(copy, table.get());
        var full = blocks;
        sent.add(shop.server()
                .start(bytes, () -> copy.run(shownAs, () -> shop.server().insert(statement, full))));
        header = List.of();
        blocks = new ArrayList<>();
        bytes = 0;
        rows = 0;
    }

    /** Returns once ClickHouse has all the rows. */
    void finish() {
        send();
        Server.finish(sent);
        sent.clear();
    }

    private String statement(Copy copy, TableName into) {
        if (blueprint.columns().stream().allMatch(column -> column.override() == null)) {
            return "INSERT INTO %s (%s)"
                    .formatted(
                            Quote.name(into),
                            Quote.names(
                                    header.stream().map(NativeBlock.Part::name).toList()));
        }
        for (var part : header) {
            var name = Quote.name(part.name());
            blueprint
                    .column(part.name())
                    .ifPresentOrElse(column -> copy.convert(column, name, part.type()), () -> copy.set(name, name));
        }
        var structure = header.stream()
                .map(part -> Quote.name(part.name()) + " " + part.type())
                .collect(joining(", "));
        return copy.statement(into, "input(%s)".formatted(Quote.text(structure)));
    }

    /** Of a deleted row, only the key need be known. */
    private void check(Column column, Vector values, Batch batch, IntPredicate deleted) {
        if (column.wire().isTemporal()) {
            shop.farDates().check(shownAs, column, (LongVector) values);
        }
        for (int row = 0; !column.nullable() && values.hasNulls() && row < values.size(); row++) {
            if (values.isNull(row) && (!deleted.test(row) || blueprint.key().contains(column.name()))) {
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

    private static LongVector filled(int size, IntToLongFunction values) {
        var vector = new LongVector(size);
        for (int row = 0; row < size; row++) {
            vector.append(values.applyAsLong(row));
        }
        return vector;
    }
}
