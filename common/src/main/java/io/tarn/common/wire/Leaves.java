package io.tarn.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.tarn.common.batch.Vector;
import io.tarn.common.batch.VectorBytes;
import io.tarn.common.json.Json;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.roaringbitmap.RoaringBitmap;

/** The types that cross the bus whole, beside records, enums and collections. A type's place in the list is its tag. */
final class Leaves {
    record Leaf<T>(Class<T> type, BiConsumer<Output, T> writer, Function<ByteBuffer, T> reader) {
        void write(Output out, Object value) {
            writer.accept(out, type.cast(value));
        }
    }

    static final List<Leaf<?>> ALL = List.of(
            new Leaf<>(String.class, Output::writeText, Leaves::text),
            new Leaf<>(Boolean.class, (out, value) -> out.writeByte(value ? 1 : 0), in -> in.get() != 0),
            new Leaf<>(Integer.class, Output::writeInt, ByteBuffer::getInt),
            new Leaf<>(Long.class, Output::writeLong, ByteBuffer::getLong),
            new Leaf<>(Double.class, (out, value) -> out.room(Double.BYTES).putDouble(value), ByteBuffer::getDouble),
            new Leaf<>(byte[].class, Output::writeBytes, Leaves::bytes),
            new Leaf<>(Buffer.class, (out, value) -> out.writeBytes(value.getBytes()), in -> Buffer.buffer(bytes(in))),
            new Leaf<>(
                    Vector.class,
                    (out, value) -> VectorBytes.write(value, out.room(VectorBytes.mostBytes(value))),
                    VectorBytes::read),
            new Leaf<>(RoaringBitmap.class, Leaves::writeBitmap, Leaves::readBitmap),
            new Leaf<>(TableMetadata.class, Leaves::writeMetadata, Leaves::readMetadata),
            new Leaf<>(DeleteFile.class, Leaves::writeDeletes, Leaves::readDeletes),
            printed(UUID.class, UUID::fromString),
            printed(Instant.class, Instant::parse),
            printed(Duration.class, Duration::parse),
            printed(URI.class, URI::create),
            printed(JsonNode.class, Leaves::exactJson));

    private Leaves() {}

    /** -1 if the type is no leaf. */
    static int indexOf(Class<?> type) {
        return IntStream.range(0, ALL.size())
                .filter(index -> ALL.get(index).type().isAssignableFrom(type))
                .findFirst()
                .orElse(-1);
    }

    static String text(ByteBuffer in) {
        return new String(bytes(in), UTF_8);
    }

    private static byte[] bytes(ByteBuffer in) {
        var bytes = new byte[in.getInt()];
        in.get(bytes);
        return bytes;
    }

    private static <T> Leaf<T> printed(Class<T> type, Function<String, T> parser) {
        return new Leaf<>(type, (out, value) -> out.writeText(value.toString()), in -> parser.apply(text(in)));
    }

    /** Keeps every digit of a number. */
    private static JsonNode exactJson(String text) {
        try {
            return Json.MAPPER
                    .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                    .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                    .readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void writeBitmap(Output out, RoaringBitmap bitmap) {
        var bytes = new byte[bitmap.serializedSizeInBytes()];
        bitmap.serialize(ByteBuffer.wrap(bytes));
        out.writeBytes(bytes);
    }

    private static RoaringBitmap readBitmap(ByteBuffer in) {
        try {
            var bitmap = new RoaringBitmap();
            bitmap.deserialize(ByteBuffer.wrap(bytes(in)));
            return bitmap;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** As its file would hold it, so without the list of changes that led to it. */
    private static void writeMetadata(Output out, TableMetadata metadata) {
        out.writeText(requireNonNullElse(metadata.metadataFileLocation(), ""));
        out.writeText(TableMetadataParser.toJson(metadata));
    }

    private static TableMetadata readMetadata(ByteBuffer in) {
        var location = text(in);
        return TableMetadataParser.fromJson(location.isEmpty() ? null : location, text(in));
    }

    /** A file of position deletes, with only what it takes to read it. */
    private static void writeDeletes(Output out, DeleteFile file) {
        out.writeText(file.location());
        out.writeText(file.format().name());
        out.writeLong(file.fileSizeInBytes());
        out.writeLong(file.recordCount());
        out.writeByte(file.contentOffset() == null ? 0 : 1);
        if (file.contentOffset() != null) {
            out.writeText(file.referencedDataFile());
            out.writeLong(file.contentOffset());
            out.writeLong(file.contentSizeInBytes());
        }
    }

    private static DeleteFile readDeletes(ByteBuffer in) {
        var file = FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
                .ofPositionDeletes()
                .withPath(text(in))
                .withFormat(text(in))
                .withFileSizeInBytes(in.getLong())
                .withRecordCount(in.getLong());
        if (in.get() != 0) {
            file.withReferencedDataFile(text(in))
                    .withContentOffset(in.getLong())
                    .withContentSizeInBytes(in.getLong());
        }
        return file.build();
    }
}
