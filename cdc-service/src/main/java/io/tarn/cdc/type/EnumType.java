package io.tarn.cdc.type;

import io.tarn.common.batch.BytesVector;
import java.util.List;
import java.util.Set;

record EnumType(List<String> labels, Collation labelCollation) implements LabelledType {
    @Override
    public long numberOf(int index) {
        return index + 1L;
    }

    @Override
    public LabelledType with(List<String> labels, Collation labelCollation) {
        return new EnumType(labels, labelCollation);
    }

    /** Number 0 is what MySQL stores for a value that is not listed. It reads as the empty string. */
    @Override
    public BinlogReader binlogReader(LoggedType logged, CharacterSets sets) {
        int width = labels.size() < 256 ? 1 : 2;
        logged.expect(LoggedType.ENUM, width, this);
        var encoded = encodedLabels();
        return new FixedWidth(width, (in, out, column) -> {
            int number = (int) in.unsigned(width);
            if (number > encoded.length) {
                throw new UndecodableException("an ENUM holds a label that its definition lacks");
            }
            var text = (BytesVector) out.column(column);
            if (number > 0) {
                text.extend(encoded[number - 1], 0, encoded[number - 1].length);
            }
            text.endValue();
        });
    }

    /** MySQL converts by label, so their order is free, unless two of them compare as equal: a strict ALTER fails then. */
    @Override
    public boolean keepsValuesOf(MysqlType former, boolean strict) {
        return former instanceof EnumType old
                && (continues(old, strict) || (strict && Set.copyOf(labels).containsAll(old.labels)));
    }

    @Override
    public String toString() {
        return declared("enum");
    }
}
