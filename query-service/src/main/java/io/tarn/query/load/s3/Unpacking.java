package io.tarn.query.load.s3;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Decompresses an object by what its first bytes say, whatever its name. */
final class Unpacking {
    private static final int BUFFER = 64 << 10;
    private static final int MOST_MEMORY_KIB = 128 << 10;
    private static final Pattern PACKED_NAME = Pattern.compile("(?i).*\\.(gz|gzip|zst|zstd|bz2|xz|lz4|sz|parquet)");
    private static final int USUAL_RATIO = 8;
    private static final Set<String> OTHERS = Set.of(
            CompressorStreamFactory.ZSTANDARD,
            CompressorStreamFactory.BZIP2,
            CompressorStreamFactory.XZ,
            CompressorStreamFactory.LZ4_FRAMED,
            CompressorStreamFactory.SNAPPY_FRAMED);

    private Unpacking() {}

    static InputStream of(InputStream stored) throws IOException {
        var in = new BufferedInputStream(stored);
        in.mark(Long.BYTES);
        var start = in.readNBytes(Long.BYTES);
        in.reset();
        if (ZipArchiveInputStream.matches(start, start.length)) {
            throw new IOException(
                    "it is a ZIP archive or a workbook. Store the text itself, plain or with gzip or zstd");
        }
        var method = method(in);
        return method.equals(CompressorStreamFactory.GZIP) || OTHERS.contains(method)
                ? new CompressorStreamFactory(true, MOST_MEMORY_KIB)
                        .createCompressorInputStream(method, new BufferedInputStream(in, BUFFER))
                : in;
    }

    static boolean isPacked(byte[] start) {
        return !method(new ByteArrayInputStream(start)).isEmpty();
    }

    /** A guess, which only sizes runs. */
    static long unpackedBytes(String key, long storedBytes) {
        return PACKED_NAME.matcher(key).matches() ? USUAL_RATIO * storedBytes : storedBytes;
    }

    private static String method(InputStream in) {
        try {
            return CompressorStreamFactory.detect(in);
        } catch (CompressorException _) {
            return "";
        }
    }
}
