package io.tarn.query.mirror;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.stream.Folding;
import io.tarn.common.stream.Lookup;
import io.tarn.common.stream.MatchKeys;
import io.tarn.query.clickhouse.Quote;
import java.util.List;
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

    String condition() {
        return IntStream.range(0, matched.size()).mapToObj(this::condition).collect(joining(" AND "));
    }

    /** Turns batches of the fetched columns into the answer. */
    UnaryOperator<Batch> filter() {
        var valueKeys = keys(matched);
        var sought = IntStream.range(0, lookup.values().size())
                .mapToObj(row -> valueKeys.of(lookup.values(), row))
                .collect(toSet());
        var keys = keys(fetched);
        return candidates -> {
            var out = new BatchBuilder(wanted.stream().map(Column::field).toList(), candidates.size());
            for (int row = 0; row < candidates.size(); row++) {
                if (sought.contains(keys.of(candidates, row))) {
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

    private MatchKeys keys(List<Column> columns) {
        return new MatchKeys(lookup.match(), columns.stream().map(Column::field).toList());
    }

    private List<Column> columns(Stream<String> names) {
        return names.map(name -> blueprint.column(name).orElseThrow()).toList();
    }
}
