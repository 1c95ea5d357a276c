package io.tarn.writer.move;

import io.tarn.writer.storage.Parallel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;

/**
 * Copies one table's manifest lists, manifests and files. It edits the Avro records themselves: Iceberg's writers would
 * assign ids and sequence numbers anew.
 */
final class SnapshotMove {
    private static final int DELETED = 2;

    /** @param live in some snapshot; a file that is only listed as deleted may be gone */
    private record Named(FileFormat format, boolean holdsPositions, boolean live) {}

    private final FileMove move;
    private final Map<String, Named> files = new ConcurrentHashMap<>();
    private final Map<String, MovedDeletes> deletes = new ConcurrentHashMap<>();
    private final Map<String, Long> manifestLengths = new ConcurrentHashMap<>();

    SnapshotMove(FileMove move) {
        this.move = move;
    }

    /** From the bottom up, since each level states the sizes of the one below. */
    void copy(List<String> manifestLists) {
        Set<String> found = ConcurrentHashMap.newKeySet();
        Parallel.forEach(manifestLists, list -> read(list, manifest -> found.add(text(manifest, "manifest_path"))));
        var manifests = List.copyOf(found);
        Parallel.forEach(manifests, manifest -> read(manifest, this::note));
        Parallel.forEach(List.copyOf(files.entrySet()), file -> copy(file.getKey(), file.getValue()));
        Parallel.forEach(manifests, manifest -> manifestLengths.put(manifest, rewrite(manifest, this::repointFile)));
        Parallel.forEach(manifestLists, list -> rewrite(list, this::repointManifest));
    }

    private void note(GenericRecord entry) {
        var file = (GenericRecord) entry.get("data_file");
        var named = new Named(
                FileFormat.fromString(text(file, "file_format")),
                file.hasField("content") && file.get("content").equals(FileContent.POSITION_DELETES.id()),
                !entry.get("status").equals(DELETED));
        files.merge(text(file, "file_path"), named, (one, other) -> one.live() ? one : other);
    }

    private void copy(String file, Named named) {
        if (!named.live() && !move.source().newInputFile(file).exists()) {
            return;
        }
        if (named.holdsPositions()) {
            deletes.put(file, MovedDeletes.write(move, file, named.format()));
        } else {
            move.copy(file);
        }
    }

    private void repointFile(GenericRecord entry) {
        var file = (GenericRecord) entry.get("data_file");
        var rewritten = deletes.get(text(file, "file_path"));
        if (rewritten != null) {
            rewritten.describeIn(file);
        }
        for (var field : List.of("file_path", "referenced_data_file")) {
            if (file.hasField(field) && file.get(field) != null) {
                file.put(field, move.moved(text(file, field)));
            }
        }
    }

    private void repointManifest(GenericRecord manifest) {
        var path = text(manifest, "manifest_path");
        manifest.put("manifest_length", manifestLengths.get(path));
        manifest.put("manifest_path", move.moved(path));
    }

    private void read(String file, Consumer<GenericRecord> reader) {
        try (var records = open(file)) {
            records.forEach(reader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** @return the new file's length */
    private long rewrite(String file, Consumer<GenericRecord> edit) {
        try (var records = open(file);
                var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>());
                var out = move.target().newOutputFile(move.moved(file)).createOrOverwrite()) {
            records.getMetaKeys().stream()
                    .filter(key -> !DataFileWriter.isReservedMeta(key))
                    .forEach(key -> writer.setMeta(key, records.getMeta(key)));
            var bytes = new ByteArrayOutputStream();
            writer.setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL))
                    .create(records.getSchema(), bytes);
            for (var record : records) {
                edit.accept(record);
                writer.append(record);
            }
            writer.flush();
            bytes.writeTo(out);
            return bytes.size();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private DataFileStream<GenericRecord> open(String file) throws IOException {
        return new DataFileStream<>(move.source().newInputFile(file).newStream(), new GenericDatumReader<>());
    }

    private static String text(GenericRecord record, String field) {
        return record.get(field).toString();
    }
}
