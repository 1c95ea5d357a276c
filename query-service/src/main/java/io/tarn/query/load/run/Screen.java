package io.tarn.query.load.run;

import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes on the records that are well formed, without the blanks around JSON. */
final class Screen implements RecordSink {
    private final RecordSink next;
    private final @Nullable Consumer<Letter> badRecords;
    private final long limit;
    private String place = "";
    private Layout layout = Layout.JSON;
    private long seen;

    /** @param badRecords null for a quick look, which fails at the first doubt */
    Screen(RecordSink next, @Nullable Consumer<Letter> badRecords, long limit) {
        this.next = next;
        this.badRecords = badRecords;
        this.limit = limit;
    }

    @Override
    public void open(String place, Layout layout) {
        this.place = place;
        this.layout = layout;
        next.open(place, layout);
    }

    @Override
    public void accept(long number, byte[] bytes, int start, int end) {
        seen++;
        int from = start;
        int to = end;
        if (layout.syntax() == Layout.Syntax.JSON) {
            while (from < to && isBlank(bytes[from])) {
                from++;
            }
            while (to > from && isBlank(bytes[to - 1])) {
                to--;
            }
        }
        if (badRecords == null) {
            if (!layout.looksWhole(bytes, from, to)) {
                throw Faults.suspicion();
            }
            next.accept(number, bytes, from, to);
            return;
        }
        var flaw = layout.flaw(bytes, from, to);
        if (flaw.isPresent()) {
            badRecords.accept(Letter.of(RecordSink.origin(place, number), flaw.get(), layout, bytes, from, to));
        } else {
            next.accept(number, bytes, from, to);
        }
    }

    @Override
    public boolean hasEnough() {
        return seen >= limit || next.hasEnough();
    }

    long seen() {
        return seen;
    }

    private static boolean isBlank(byte letter) {
        return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
    }
}
