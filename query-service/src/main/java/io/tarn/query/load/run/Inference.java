package io.tarn.query.load.run;

import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import io.tarn.query.load.type.ColumnType;
import io.tarn.query.load.type.Shape;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Finds the types of a text's fields. */
final class Inference implements RecordSink {
    private static final int SAMPLED_PARTS = 4;
    private static final int SAMPLED_RECORDS = 4_000;

    private final Shape shape = new Shape();
    private Layout layout = Layout.JSON;

    private Inference() {}

    /** From the first records of some parts. */
    static Map<String, ColumnType> bySample(Rows.Text text, LoadSql sql) {
        int count = Math.min(text.parts().size(), SAMPLED_PARTS);
        var spread = IntStream.range(0, count)
                .mapToObj(at -> text.parts().get(at * text.parts().size() / count))
                .toList();
        return of(spread, SAMPLED_RECORDS / Math.max(1, count), sql);
    }

    static Map<String, ColumnType> byAll(Rows.Text text, LoadSql sql) {
        return of(text.parts(), Long.MAX_VALUE, sql);
    }

    private static Map<String, ColumnType> of(List<Rows.Part> parts, long recordsOfEach, LoadSql sql) {
        var inference = new Inference();
        parts.forEach(part -> part.readTo(new Screen(inference, _ -> {}, recordsOfEach)));
        return inference.shape.columns(sql::calculatesWith);
    }

    @Override
    public void open(String place, Layout layout) {
        this.layout = layout;
    }

    @Override
    public void accept(long number, byte[] bytes, int from, int to) {
        layout.describeTo(shape, bytes, from, to);
    }
}
