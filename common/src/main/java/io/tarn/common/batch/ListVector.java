package io.tarn.common.batch;

/** Lists, whose elements lie end to end in one vector. Append a list's elements, then call {@link #endList}. */
public final class ListVector extends Vector {
    private final LongVector ends;
    private final Vector elements;

    public ListVector(int capacity, Vector elements) {
        this(new LongVector(capacity), elements);
    }

    ListVector(LongVector ends, Vector elements) {
        this.ends = ends;
        this.elements = elements;
    }

    public Vector elements() {
        return elements;
    }

    public int start(int row) {
        return row == 0 ? 0 : end(row - 1);
    }

    public int end(int row) {
        return (int) ends.get(row);
    }

    public void endList() {
        ends.append(elements.size());
        size++;
    }

    @Override
    public long byteSize() {
        return ends.byteSize() + elements.byteSize();
    }

    @Override
    void appendZero() {
        endList();
    }

    @Override
    void appendValueFrom(Vector source, int row) {
        var from = (ListVector) source;
        for (int element = from.start(row); element < from.end(row); element++) {
            elements.appendFrom(from.elements, element);
        }
        endList();
    }
}
