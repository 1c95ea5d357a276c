package io.tarn.query.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.json.Json;
import io.tarn.common.query.UsedSnapshot;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;
import java.util.List;

/** Makes valid JSON of ClickHouse's, which copies binary values as they are. */
final class JsonText {
    private static final int BUFFER = 8192;

    private JsonText() {}

    /** A byte that is not UTF-8 becomes the escape of U+DC00 plus that byte, so none is lost. */
    static void copyLines(InputStream source, OutputStream target) throws IOException {
        CharsetDecoder decoder = UTF_8.newDecoder();
        var bytes = ByteBuffer.allocate(BUFFER);
        var ignored = CharBuffer.allocate(BUFFER);
        int count;
        while ((count = source.read(bytes.array(), bytes.position(), bytes.remaining())) >= 0) {
            bytes.position(bytes.position() + count).flip();
            boolean malformed;
            do {
                int start = bytes.position();
                malformed = decoder.decode(bytes, ignored.clear(), false).isError();
                target.write(bytes.array(), start, bytes.position() - start);
                if (malformed) {
                    target.write(("\\udc" + HexFormat.of().toHexDigits(bytes.get())).getBytes(UTF_8));
                }
            } while (malformed);
            bytes.compact();
        }
    }

    /** @param source a line of names, a line of types, and a line for each row */
    static void copyAsDocument(
            InputStream source, List<UsedSnapshot> snapshots, List<String> warnings, OutputStream target)
            throws IOException {
        var lines = new BufferedInputStream(source);
        var names = line(lines);
        var types = line(lines);
        var columns = Json.MAPPER.createArrayNode();
        for (int column = 0; column < names.size(); column++) {
            columns.addObject()
                    .put("name", names.get(column).asText())
                    .put("type", types.get(column).asText());
        }
        var used = snapshots.isEmpty() ? "" : ",\"snapshots\":" + Json.write(snapshots);
        var warned = warnings.isEmpty() ? "" : ",\"warnings\":" + Json.write(warnings);
        target.write(("{\"columns\":" + columns + used + warned + ",\"rows\":[").getBytes(UTF_8));
        copyLines(lines, new CommaSeparated(target));
        target.write("]}".getBytes(UTF_8));
    }

    private static JsonNode line(InputStream lines) throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next = lines.read(); next >= 0 && next != '\n'; next = lines.read()) {
            line.write(next);
        }
        return Json.MAPPER.readTree(line.toString(UTF_8));
    }

    /** Joins lines with commas. */
    private static final class CommaSeparated extends OutputStream {
        private final OutputStream target;
        private boolean lineEnded;

        CommaSeparated(OutputStream target) {
            this.target = target;
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            int start = offset;
            for (int index = offset; index < offset + length; index++) {
                if (bytes[index] == '\n') {
                    target.write(bytes, start, index - start);
                    start = index + 1;
                    lineEnded = true;
                } else if (lineEnded) {
                    target.write(',');
                    lineEnded = false;
                }
            }
            target.write(bytes, start, offset + length - start);
        }
    }
}
