package io.tarn.writer.parquet;

import io.tarn.common.batch.DataType;
import io.tarn.common.batch.Vector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.io.IOUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** Decodes one column's pages, of either version and any encoding. */
final class PageDecoder {
    private static final int[] NO_LEVELS = new int[0];

    private final ColumnDescriptor column;
    private final DataType type;
    private final ValueDecoder values;

    PageDecoder(ColumnDescriptor column, DataType type) {
        this.column = column;
        this.type = type;
        values = new ValueDecoder(column, type);
    }

    interface Dictionary {
        Vector entries() throws IOException;
    }

    /** @return null for a page that holds no values, or not the wanted kind; the stream is then at the next one */
    @Nullable
    Page read(ByteRanges.Cursor in, CompressionCodecName codec, @Nullable Dictionary dictionary) throws IOException {
        var header = Util.readPageHeader(in);
        var stored = new byte[header.getCompressed_page_size()];
        IOUtil.readFully(in, stored, 0, stored.length);
        int size = header.getUncompressed_page_size();
        if (dictionary == null) {
            if (!header.isSetDictionary_page_header()) {
                return null;
            }
            var bytes = ByteBuffer.wrap(Compression.decompress(codec, stored, size));
            var entries = values.decode(
                    Encoding.PLAIN, bytes, header.getDictionary_page_header().getNum_values());
            return new Page(entries, NO_LEVELS, NO_LEVELS, in.position());
        }
        if (header.isSetData_page_header()) {
            var page = header.getData_page_header();
            var bytes =
                    ByteBuffer.wrap(Compression.decompress(codec, stored, size)).order(ByteOrder.LITTLE_ENDIAN);
            int count = page.getNum_values();
            var repetitions = levelsAfterLength(bytes, column.getMaxRepetitionLevel(), count);
            var definitions = levelsAfterLength(bytes, column.getMaxDefinitionLevel(), count);
            var encoding = ParquetFile.CONVERTER.getEncoding(page.getEncoding());
            return page(
                    decode(encoding, bytes, definitions, count, dictionary), repetitions, definitions, in.position());
        }
        if (header.isSetData_page_header_v2()) {
            var page = header.getData_page_header_v2();
            var levels = ByteBuffer.wrap(stored);
            int count = page.getNum_values();
            var repetitions =
                    levels(levels, page.getRepetition_levels_byte_length(), column.getMaxRepetitionLevel(), count);
            var definitions =
                    levels(levels, page.getDefinition_levels_byte_length(), column.getMaxDefinitionLevel(), count);
            var rest = Arrays.copyOfRange(stored, levels.position(), stored.length);
            var bytes = page.isIs_compressed() ? Compression.decompress(codec, rest, size - levels.position()) : rest;
            var encoding = ParquetFile.CONVERTER.getEncoding(page.getEncoding());
            return page(
                    decode(encoding, ByteBuffer.wrap(bytes), definitions, count, dictionary),
                    repetitions,
                    definitions,
                    in.position());
        }
        return null;
    }

    private Page page(Vector decoded, int[] repetitions, int[] definitions, long end) {
        return column.getMaxRepetitionLevel() == 0 && column.getPath().length == 1
                ? new Page(decoded, NO_LEVELS, NO_LEVELS, end)
                : new Page(decoded, repetitions, definitions, end);
    }

    private Vector decode(Encoding encoding, ByteBuffer bytes, int[] definitions, int count, Dictionary dictionary)
            throws IOException {
        int defined = column.getMaxDefinitionLevel();
        int present = count;
        for (int definition : definitions) {
            present -= definition == defined ? 0 : 1;
        }
        if (present == 0) {
            return spread(type.newVector(0), NO_LEVELS, definitions, count);
        }
        if (encoding.usesDictionary()) {
            int highest = (int) ((1L << bytes.get()) - 1);
            var ids = SmallInts.decode(stream(bytes, bytes.remaining()), highest, present);
            return spread(dictionary.entries(), ids, definitions, count);
        }
        var dense = values.decode(encoding, bytes, present);
        return present == count ? dense : spread(dense, Selection.all(present).rows(), definitions, count);
    }

    private Vector spread(Vector source, int[] rows, int[] definitions, int count) {
        var spread = type.newVector(count);
        int defined = column.getMaxDefinitionLevel();
        for (int index = 0, next = 0; index < count; index++) {
            if (definitions[index] == defined) {
                spread.appendFrom(source, rows[next++]);
            } else {
                spread.appendNull();
            }
        }
        return spread;
    }

    private static int[] levelsAfterLength(ByteBuffer bytes, int highest, int count) throws IOException {
        return levels(bytes, highest == 0 ? 0 : bytes.getInt(), highest, count);
    }

    private static int[] levels(ByteBuffer bytes, int length, int highest, int count) throws IOException {
        return SmallInts.decode(stream(bytes, length), highest, count);
    }

    private static InputStream stream(ByteBuffer bytes, int length) {
        var stream = new ByteArrayInputStream(bytes.array(), bytes.arrayOffset() + bytes.position(), length);
        bytes.position(bytes.position() + length);
        return stream;
    }
}
