package io.tarn.common.batch;

import java.util.List;

/** Structs, as one vector for each field. Append a value to every field, then call {@link #endStruct}. */
public final class StructVector extends Vector {
    private final List<Vector> fields;

    public StructVector(List<Vector> fields) {
        this.fields = fields;
    }

    public List<Vector> fields() {
        return fields;
    }

    public void endStruct() {
        size++;
    }

    @Override
    public long byteSize() {
        return fields.stream().mapToLong(Vector::byteSize).sum();
    }

    @Override
    void appendZero() {
        fields.forEach(Vector::appendNull);
        endStruct();
    }

    @Override
    void appendValueFrom(Vector source, int row) {
        for (int field = 0; field < fields.size(); field++) {
            fields.get(field).appendFrom(((StructVector) source).fields.get(field), row);
        }
        endStruct();
    }
}
