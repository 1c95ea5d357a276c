package io.tarn.common.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.batch.Batch;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Field;
import io.tarn.common.batch.ListVector;
import io.tarn.common.batch.LongVector;
import io.tarn.common.batch.StructVector;
import io.tarn.common.batch.Vector;
import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.JobSpec;
import io.tarn.common.json.Json;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Operation;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class WireTest {
    private static final List<Field> FIELDS = List.of(
            new Field("small", DataType.Primitive.INT),
            new Field("large", DataType.Primitive.LONG),
            new Field("text", DataType.Primitive.STRING),
            new Field(
                    "nested",
                    new DataType.MapOf(DataType.Primitive.STRING, new DataType.ListOf(DataType.Primitive.LONG))));

    private record Stranger(Optional<String> value) {}

    @Property(tries = 100)
    void aBatchKeepsEveryValueAndNull(@ForAll long seed) {
        var random = new Random(seed);
        int rows = random.nextInt(100);
        var columns = FIELDS.stream().map(field -> field.type().newVector(0)).toList();
        for (int row = 0; row < rows; row++) {
            for (Vector column : columns) {
                append(column, random, column == columns.getFirst());
            }
        }
        var operations = random.ints(rows, 0, 3)
                .mapToObj(List.of(Operation.values())::get)
                .toList();

        var arrived = crossed(new Change.Rows(7, new Batch(columns, null), operations));

        assertThat(arrived.operations()).isEqualTo(operations);
        assertThat(arrived.batch().columns().stream().map(WireTest::values))
                .isEqualTo(columns.stream().map(WireTest::values).toList());
    }

    @Test
    void aBatchTakesLittleMoreThanItsValues() {
        var numbers = new LongVector(0);
        LongStream.range(0, Batch.FULL_ROWS).forEach(numbers::append);
        var rows = new Change.Rows(
                1, new Batch(List.of(numbers), null), Collections.nCopies(Batch.FULL_ROWS, Operation.UPSERT));

        assertThat(Encoder.encode(rows).bytes().remaining()).isLessThan(Batch.FULL_ROWS * Integer.BYTES + 300);
    }

    @Test
    void recordsKeepTheirNullsSecretsAndOrder() {
        var source = Json.read("""
                {"type": "mysql", "host": "h", "user": "u", "password": "pä😀"}""", ConnectionSpec.class);
        var job = Json.read("""
                {"source": "s", "database": "d", "commit_interval": "1s",
                 "tables": {"z": {"partition": "/{c, month}"}, "a": {"types": {"c": "string"}}}}""", JobSpec.class);
        var message = Arrays.asList(source, null, job, FIELDS, Set.of(UUID.randomUUID()), Instant.now(), -0.0);

        assertThat(crossed(message)).isEqualTo(message);
        assertThat(Json.write(crossed(job))).isEqualTo(Json.write(job));
    }

    @Test
    void metadataBitmapsAndNumbersInJsonArriveExactly() {
        var fresh = TableMetadata.newTableMetadata(
                new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())),
                PartitionSpec.unpartitioned(),
                "s3://bucket/t",
                Map.of());
        var stored = TableMetadataParser.fromJson("s3://bucket/t/1.json", TableMetadataParser.toJson(fresh));
        var number = Json.MAPPER.getNodeFactory().numberNode(new BigDecimal("1234567890.12345678901234567890"));

        assertThat(crossed(fresh).metadataFileLocation()).isNull();
        assertThat(crossed(stored).metadataFileLocation()).isEqualTo("s3://bucket/t/1.json");
        assertThat(TableMetadataParser.toJson(crossed(stored))).isEqualTo(TableMetadataParser.toJson(stored));
        assertThat(crossed(RoaringBitmap.bitmapOf(1, 70_000))).isEqualTo(RoaringBitmap.bitmapOf(1, 70_000));
        assertThat(crossed((JsonNode) number).toString()).isEqualTo(number.toString());
    }

    @Test
    void otherClassesAreNeitherWrittenNorMade() {
        assertThatThrownBy(() -> Encoder.encode(new Stranger(Optional.empty())))
                .hasMessageContaining("Optional cannot cross the bus");
        assertThatThrownBy(() -> Shape.named(Thread.State.class.getName() + "#0"))
                .hasMessageContaining("cannot cross the bus");
    }

    @Test
    void aRecordOfAnotherBuildIsRefusedByName() {
        assertThatThrownBy(() -> Shape.named(Field.class.getName() + "#1"))
                .hasMessageContaining("disagree on the message " + Field.class.getName());
    }

    @SuppressWarnings("unchecked")
    private static <T> T crossed(T message) {
        return (T) new Decoder(Encoder.encode(message)).next();
    }

    private static void append(Vector vector, Random random, boolean small) {
        if (random.nextInt(5) == 0) {
            vector.appendNull();
            return;
        }
        switch (vector) {
            case LongVector longs -> longs.append(small ? random.nextInt() : random.nextLong() >> random.nextInt(64));
            case BytesVector bytes -> bytes.append("é".repeat(random.nextInt(4)));
            case ListVector lists -> {
                random.ints(random.nextInt(3)).forEach(_ -> append(lists.elements(), random, small));
                lists.endList();
            }
            case StructVector structs -> {
                structs.fields().forEach(field -> append(field, random, small));
                structs.endStruct();
            }
        }
    }

    private static List<Object> values(Vector vector) {
        return IntStream.range(0, vector.size())
                .mapToObj(row -> value(vector, row))
                .toList();
    }

    private static Object value(Vector vector, int row) {
        return vector.isNull(row)
                ? "null"
                : switch (vector) {
                    case LongVector longs -> longs.get(row);
                    case BytesVector bytes -> bytes.text(row);
                    case ListVector lists -> values(lists.elements()).subList(lists.start(row), lists.end(row));
                    case StructVector structs ->
                        structs.fields().stream()
                                .map(field -> value(field, row))
                                .toList();
                };
    }
}
