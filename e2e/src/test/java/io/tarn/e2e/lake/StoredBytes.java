package io.tarn.e2e.lake;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;

/** Searches files for bytes, as they lie and inside whatever they compress. */
public final class StoredBytes {
    private static final String ZSTD_FRAME = "(\u00b5/\u00fd";

    private StoredBytes() {}

    /** @param wanted one character for each byte */
    public static List<Path> filesWith(String wanted, Path... folders) throws IOException {
        var found = new ArrayList<Path>();
        for (Path folder : folders) {
            try (var files = Files.walk(folder)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    if (unpacked(file).contains(wanted)) {
                        found.add(file);
                    }
                }
            } catch (UncheckedIOException deletedMeanwhile) {
                return filesWith(wanted, folders);
            }
        }
        return found;
    }

    static String littleEndian(long value) {
        return new String(
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array(),
                ISO_8859_1);
    }

    private static String unpacked(Path file) throws IOException {
        byte[] bytes;
        try {
            bytes = Files.readAllBytes(file);
        } catch (NoSuchFileException _) {
            return "";
        }
        var raw = new String(bytes, ISO_8859_1);
        var all = new StringBuilder(raw);
        if (raw.startsWith("Obj")) {
            try (var blocks = new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
                while (blocks.hasNext()) {
                    all.append(ISO_8859_1.decode(blocks.nextBlock()));
                }
            }
        }
        for (int at = raw.indexOf(ZSTD_FRAME); at >= 0; at = raw.indexOf(ZSTD_FRAME, at + 1)) {
            try {
                all.append(new String(Zstd.decompressFrame(bytes, at), ISO_8859_1));
            } catch (ZstdException _) {
                // Those four bytes also occur by chance, and in a file that is being written.
            }
        }
        return all.toString();
    }
}
