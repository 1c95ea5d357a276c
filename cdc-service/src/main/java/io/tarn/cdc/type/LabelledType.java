package io.tarn.cdc.type;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tarn.common.batch.BatchBuilder;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import java.util.List;
import java.util.Optional;

/** ENUM and SET: the log holds a number, and the lake the labels it stands for. */
public sealed interface LabelledType extends MysqlType permits EnumType, SetType {
    List<String> labels();

    Collation labelCollation();

    /** The unsigned number that MySQL stores for the label at this index. */
    long numberOf(int index);

    LabelledType with(List<String> labels, Collation labelCollation);

    @Override
    default DataType lakeType() {
        return DataType.Primitive.STRING;
    }

    @Override
    default ValueReader resultReader(CharacterSets sets) {
        return sets.toUtf8(labelCollation()).inResult();
    }

    @Override
    default boolean appendLiteral(String literal, BatchBuilder out, int column) {
        if (!labels().contains(literal)) {
            return false;
        }
        ((BytesVector) out.column(column)).append(literal);
        return true;
    }

    /** MySQL keeps the bytes of the labels and reads them in the new character set, which only ASCII is sure to survive. */
    @Override
    default Optional<MysqlType> convertedTo(Collation collation) {

        boolean survives = collation.characterSet().equals(labelCollation().characterSet())
                || labels().stream()
                        .allMatch(label -> collation.storesAsAscii(label)
                                && labelCollation().storesAsAscii(label));
        return survives ? Optional.of(with(labels(), collation)) : Optional.empty();
    }

    @Override
    default boolean computesLike(MysqlType former) {
        return former instanceof LabelledType old && continues(old, false);
    }

    /** Whether labels were only appended, and still compare as they did. */
    default boolean continues(LabelledType former, boolean strict) {
        int count = former.labels().size();
        return labels().size() >= count
                && labels().subList(0, count).equals(former.labels())
                && (labelCollation().equals(former.labelCollation()) || strict);
    }

    default byte[][] encodedLabels() {
        return labels().stream().map(label -> label.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    default String declared(String name) {
        return labels().stream()
                .map(label -> "'" + label.replace("\\", "\\\\").replace("'", "''") + "'")
                .collect(joining(",", name + "(", ")"));
    }
}
