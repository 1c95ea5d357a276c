package io.tarn.query.load.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tarn.common.definition.LoadSource;
import io.tarn.common.definition.S3Path;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.query.clickhouse.ClickHouse;
import io.tarn.query.clickhouse.Quote;
import io.tarn.query.layer.Column;
import io.tarn.query.load.feed.Rows;
import io.tarn.query.load.text.Layout;
import io.tarn.query.load.text.RecordSink;
import io.tarn.query.load.text.TextFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Reads what is in the objects of a load. */
record Contents(Store store, S3Path path, LoadSource from, ClickHouse clickHouse) {
    private static final String MAGIC = "PAR1";
    private static final int ENDING = Integer.BYTES + 4;
    private static final int USUAL_FOOTER = 64 << 10;
    private static final int LONGEST_FOOTER = 12 << 20;

    private static final int LONGEST_PLAIN_HEADER = 32 << 10;
    private static final int LEAST_LINKED_BYTES = 1 << 20;

    /** ClickHouse unpacks by these names, and may take such a stream for whole when it is cut short. */
    private static final Pattern UNCHECKED_PACKING =
            Pattern.compile("(?is).*\\.(zstd?|bz2|xz|lzma|lz4|snappy|br|brotli|deflate)");

    private interface Reading<T> {
        T from(InputStream content) throws IOException;
    }

    Rows.Part text(List<S3Object> objects) {
        return new Rows.Part() {
            @Override
            public void readTo(RecordSink sink) {
                objects.stream()
                        .takeWhile(_ -> !sink.hasEnough())
                        .forEach(object -> read(object, content -> {
                            TextFile.read(path.url(object.key()), content, from, sink);
                            return sink;
                        }));
            }

            @Override
            public Optional<Rows.Link> link() {
                var object = objects.getFirst();
                return objects.size() == 1 && object.size() >= LEAST_LINKED_BYTES && from.encoding() == null
                        ? plainLayout(object).map(layout -> store.link(path, object, layout))
                        : Optional.empty();
            }
        };
    }

    Rows.ParquetFile parquet(S3Object object) {
        return new Rows.ParquetFile() {
            @Override
            public String url() {
                return path.url(object.key());
            }

            @Override
            public void writeTo(OutputStream out) {
                read(object, content -> content.transferTo(out));
            }

            @Override
            public Optional<Rows.Link> link() {
                return object.size() >= LEAST_LINKED_BYTES
                        ? Optional.of(store.link(path, object, null))
                        : Optional.empty();
            }
        };
    }

    /** Empty for a file that ClickHouse might misread. One without a last line end could hide a quote that is never closed. */
    private Optional<Layout> plainLayout(S3Object object) {
        if (!from.isDelimited()) {
            return Optional.of(Layout.JSON)
                    .filter(_ -> !UNCHECKED_PACKING.matcher(object.key()).matches());
        }
        var start = stored(object, 0, LONGEST_PLAIN_HEADER);
        return Unpacking.isPacked(start)
                ? Optional.empty()
                : TextFile.plainLayout(start, from)
                        .filter(_ -> stored(object, object.size() - 1, object.size())[0] == '\n');
    }

    /** ClickHouse finds them in the footer alone. */
    List<Column> parquetColumns(S3Object object) {
        var tail = tail(object, USUAL_FOOTER);
        int footer = isParquet(tail)
                ? ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(tail.length - ENDING)
                : -1;
        if (footer < 0 || footer > LONGEST_FOOTER) {
            throw unreadable(object, "it is not a whole Parquet file, or its footer exceeds 12 MiB");
        }
        var bytes = footer + ENDING > tail.length ? tail(object, footer + ENDING) : tail;
        var ending = Arrays.copyOfRange(bytes, Math.max(0, bytes.length - footer - ENDING), bytes.length);
        try {
            return clickHouse
                    .rows(
                            "DESCRIBE format(Parquet, concat('%s', %s))".formatted(MAGIC, Quote.bytes(ending)),
                            Map.of("schema_inference_make_columns_nullable", "1"))
                    .stream()
                    // A column of nulls alone has a type that no table can hold.
                    .map(row ->
                            new Column(row.get(0).asText(), row.get(1).asText().replace("(Nothing)", "(String)")))
                    .toList();
        } catch (TarnException failure) {
            throw failure.code() == ErrorCode.INVALID_SQL ? unreadable(object, failure.detail()) : failure;
        }
    }

    /** The last bytes. Only a file that is compressed as a whole has to be read to its end for them. */
    private byte[] tail(S3Object object, int length) {
        long skipped = Math.max(0, object.size() - length);
        var tail = skipped == 0 ? new byte[0] : stored(object, skipped, object.size());
        return isParquet(tail)
                ? tail
                : read(object, content -> {
                    var before = new byte[0];
                    var last = content.readNBytes(length);
                    for (var more = content.readNBytes(length); more.length > 0; more = content.readNBytes(length)) {
                        before = last;
                        last = more;
                    }
                    return ByteBuffer.allocate(before.length + last.length)
                            .put(before)
                            .put(last)
                            .array();
                });
    }

    private static boolean isParquet(byte[] tail) {
        return tail.length > ENDING
                && new String(tail, tail.length - MAGIC.length(), MAGIC.length(), ISO_8859_1).equals(MAGIC);
    }

    private byte[] stored(S3Object object, long start, long end) {
        return read(object, start, end, InputStream::readAllBytes);
    }

    /** All of it, unpacked. */
    private <T> T read(S3Object object, Reading<T> reading) {
        return read(object, 0, object.size(), stored -> {
            try (var content = Unpacking.of(stored)) {
                return reading.from(content);
            }
        });
    }

    private <T> T read(S3Object object, long start, long end, Reading<T> reading) {
        try (var stored = store.open(path, object, start, end)) {
            return reading.from(stored);
        } catch (IOException | SdkException e) {
            throw unreadable(object, e instanceof EOFException ? "it is cut short" : String.valueOf(e.getMessage()));
        }
    }

    private TarnException unreadable(S3Object object, String cause) {
        return new TarnException(
                ErrorCode.BAD_OBJECT,
                "%s cannot be read: %s. Replace or remove it, or leave it out with 'from.include'."
                        .formatted(path.url(object.key()), cause));
    }
}
