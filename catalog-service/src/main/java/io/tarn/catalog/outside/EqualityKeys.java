package io.tarn.catalog.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.io.InputFile;

/**
 * ClickHouse takes an equality delete on one column to delete every row that is NULL there. On several columns it compares
 * NULLs right, so it is told of that one column twice.
 */
final class EqualityKeys {
    private EqualityKeys() {}

    /** The same bytes each time, since ClickHouse may ask for them in parts. */
    static byte[] doubled(InputFile manifest) throws IOException {
        var copy = new ByteArrayOutputStream();
        try (var entries = new DataFileStream<>(manifest.newStream(), new GenericDatumReader<GenericRecord>());
                var writer = new DataFileWriter<>(new GenericDatumWriter<GenericRecord>())) {
            entries.getMetaKeys().stream()
                    .filter(key -> !DataFileWriter.isReservedMeta(key))
                    .forEach(key -> writer.setMeta(key, entries.getMeta(key)));
            writer.create(entries.getSchema(), copy, "tarn-sync-marker".getBytes(UTF_8));
            for (GenericRecord entry : entries) {
                var file = (GenericRecord) entry.get("data_file");
                if (file.get("equality_ids") instanceof List<?> ids && ids.size() == 1) {
                    file.put("equality_ids", List.of(ids.getFirst(), ids.getFirst()));
                }
                writer.append(entry);
            }
        }
        return copy.toByteArray();
    }
}
