package io.tarn.writer.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Parquet's codecs without Hadoop. Tarn writes zstd, and reads what other engines commonly write. */
final class Compression implements BytesInputCompressor {
    private static final int LEVEL = 1;

    private final ZstdCompressCtx context = new ZstdCompressCtx().setLevel(LEVEL);
    private final Page page = new Page();
    private byte[] compressed = new byte[0];

    static byte[] decompress(CompressionCodecName codec, byte[] source, int size) throws IOException {
        if (codec == CompressionCodecName.UNCOMPRESSED || size == 0) {
            return source;
        }
        var plain = new byte[size];
        long length = switch (codec) {
            case ZSTD -> Zstd.decompressByteArray(plain, 0, size, source, 0, source.length);
            case SNAPPY -> new SnappyDecompressor().decompress(source, 0, source.length, plain, 0, size);
            case LZ4_RAW -> new Lz4Decompressor().decompress(source, 0, source.length, plain, 0, size);
            case GZIP -> {
                try (var in = new GZIPInputStream(new ByteArrayInputStream(source))) {
                    yield in.readNBytes(plain, 0, size);
                }
            }
            default -> throw new IOException("Tarn does not read the codec " + codec);
        };
        if (length != size) {
            throw new IOException("a page holds %d bytes instead of %d".formatted(length, size));
        }
        return plain;
    }

    /** The result is valid until the next call. */
    @Override
    public BytesInput compress(BytesInput bytes) throws IOException {
        page.reset();
        bytes.writeAllTo(page);
        int bound = Math.toIntExact(Zstd.compressBound(page.size()));
        if (bound > compressed.length) {
            compressed = new byte[bound];
        }
        return BytesInput.from(
                compressed, 0, context.compressByteArray(compressed, 0, bound, page.array(), 0, page.size()));
    }

    @Override
    public CompressionCodecName getCodecName() {
        return CompressionCodecName.ZSTD;
    }

    @Override
    public void release() {
        context.close();
    }

    private static final class Page extends ByteArrayOutputStream {
        byte[] array() {
            return buf;
        }
    }
}
