package io.tarn.e2e.load;

import io.tarn.e2e.rig.Rig;
import io.tarn.query.clickhouse.ClickHouse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Makes the contents of objects. */
final class Samples {
    private Samples() {}

    static byte[] parquet(String query) throws IOException {
        try (var reply = new ClickHouse(Rig.clickHouse().settings()).open(query + " FORMAT Parquet", Map.of())) {
            return reply.readAllBytes();
        }
    }

    static byte[] packed(String method, byte[] bytes) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(method, packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
