package io.tarn.cdc.type;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import java.util.List;

record SetType(List<String> labels, Collation labelCollation) implements LabelledType {
    @Override
    public long numberOf(int index) {
        return 1L << index;
    }

    @Override
    public LabelledType with(List<String> labels, Collation labelCollation) {
        return new SetType(labels, labelCollation);
    }

    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        int width = labels.size() > Integer.SIZE ? Long.BYTES : Math.ceilDiv(labels.size(), Byte.SIZE);
        logged.expect(LoggedType.SET, width, this);
        var encoded = encodedLabels();
        return new FixedWidth(
                width, (in, out, column) -> append(in.unsigned(width), encoded, (BytesVector) out.column(column)));
    }

    private static void append(long members, byte[][] encoded, BytesVector out) {
        if (Long.SIZE - Long.numberOfLeadingZeros(members) > encoded.length) {
            throw new UndecodableException("a SET holds a label that its definition lacks");
        }
        boolean empty = true;
        for (long rest = members; rest != 0; rest &= rest - 1) {
            if (!empty) {
                out.extend(',');
            }
            var label = encoded[Long.numberOfTrailingZeros(rest)];
            out.extend(label, 0, label.length);
            empty &= label.length == 0;
        }
        out.endValue();
    }

    @Override
    public boolean appendLiteral(String literal, BatchBuilder out, int column) {
        if (literal.isEmpty()) {
            ((BytesVector) out.column(column)).append(literal);
            return true;
        }
        return LabelledType.super.appendLiteral(literal, out, column);
    }

    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return equals(former) || (former instanceof SetType old && continues(old, strict) && !labels.contains(""));
    }

    @Override
    public String toString() {
        return declared("set");
    }
}
