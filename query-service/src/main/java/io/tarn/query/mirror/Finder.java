package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.RowHasher;
import io.tarn.common.bus.Nothing;
import io.tarn.common.stream.Folding;
import io.tarn.common.stream.Lookup;
import io.tarn.query.clickhouse.Quote;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Answers one look-up. ClickHouse narrows the rows down column by column, and the exact comparison is made here. */
final class Finder {
    private static final int ASCII = 128;

    private final Lookup lookup;
    private final Blueprint blueprint;
    private final List<Column> matched;
    private final List<Column> wanted;
    /** The wanted columns, then the other matched ones. */
    private final List<Column> fetched;

    Finder(Lookup lookup, Blueprint blueprint) {
        this.lookup = lookup;
        this.blueprint = blueprint;
        matched = columns(lookup.match().stream().map(Lookup.Column::name));
        wanted = columns(lookup.wanted().stream());
        fetched = Stream.concat(wanted.stream(), matched.stream()).distinct().toList();
    }

    List<Column> fetched() {
        return fetched;
    }

    List<Column> wanted() {
        return wanted;
    }

    Set<List<Object>> sought() {
        return IntStream.range(0, lookup.values().size())
                .mapToObj(keys(lookup.values(), matched))
                .collect(toSet());
    }

    String condition() {
        return IntStream.range(0, matched.size()).mapToObj(this::condition).collect(joining(" AND "));
    }

    /** Turns batches of the fetched columns into the answer. */
    UnaryOperator<Batch> filter() {
        var sought = sought();
        return candidates -> {
            var keys = keys(candidates, fetched);
            var out = new BatchBuilder(wanted.stream().map(Column::field).toList(), candidates.size());
            for (int row = 0; row < candidates.size(); row++) {
                if (sought.contains(keys.apply(row))) {
                    for (int column = 0; column < wanted.size(); column++) {
                        out.appendFrom(
                                column, candidates, column, wanted.get(column).name(), row);
                    }
                    out.endRow();
                }
            }
            return out.build();
        };
    }

    private String condition(int index) {
        var column = matched.get(index);
        var values = lookup.values().column(index);
        var folding = lookup.match().get(index).folding();
        var value = column.original();
        var found = folding == null
                ? "%s IN %s".formatted(value, NativeBlock.asQuery(column.wire(), values))
                : "%s IN %s OR match(%s, '[^\\\\x01-\\\\x7f]')"
                        .formatted(
                                foldedAscii(value, folding),
                                NativeBlock.asQuery(column.wire(), folded((BytesVector) values, folding)),
                                value);
        return values.hasNulls() ? "(%s OR %s IS NULL)".formatted(found, column.quoted()) : "(" + found + ")";
    }

    private static String foldedAscii(String text, Folding folding) {
        var weights = IntStream.range(1, ASCII)
                .mapToObj(letter -> Quote.bytes(folding.fold(Character.toString(letter))))
                .collect(joining(", ", "[", "]"));
        return "arrayStringConcat(arrayMap(_tarn_letter -> %s[reinterpretAsUInt8(_tarn_letter)], splitByString('', ifNull(%s, ''))))"
                .formatted(weights, text);
    }

    private static BytesVector folded(BytesVector texts, Folding folding) {
        var folded = new BytesVector(texts.size());
        IntStream.range(0, texts.size()).forEach(row -> folded.append(folding.fold(texts.text(row))));
        return folded;
    }

    /** For each row, a value that is equal where the matched columns are. */
    IntFunction<List<Object>> keys(Batch batch, List<Column> columns) {
        var fields = columns.stream().map(Column::field).toList();
        var names = columns.stream().map(Column::name).toList();
        var plain = new RowHasher(
                fields,
                lookup.match().stream()
                        .filter(column -> column.folding() == null)
                        .map(Lookup.Column::name)
                        .toList());
        return row -> {
            var key = new ArrayList<Object>(List.of(plain.hash(batch, row)));
            for (var column : lookup.match()) {
                if (column.folding() != null) {
                    var texts = (BytesVector) batch.column(names.indexOf(column.name()));
                    key.add(
                            texts.isNull(row)
                                    ? Nothing.NOTHING
                                    : ByteBuffer.wrap(column.folding().fold(texts.text(row))));
                }
            }
            return key;
        };
    }

    private List<Column> columns(Stream<String> names) {
        return names.map(name -> blueprint.column(name).orElseThrow()).toList();
    }
}
