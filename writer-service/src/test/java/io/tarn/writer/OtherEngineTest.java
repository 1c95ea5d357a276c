package io.tarn.writer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.lake.TableEndpoints;
import io.tarn.common.stream.Change;
import io.tarn.common.stream.Operation;
import io.tarn.common.stream.TableName;
import io.tarn.writer.table.StoredFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OtherEngineTest extends OneTable {
    @ParameterizedTest
    @CsvSource({"snappy, v1", "gzip, v2", "zstd, v2", "uncompressed, v1"})
    void rowsThatAnotherEngineAppendsAreScannedAtOnceAndChangedAfterAConflict(String codec, String pages) {
        createWith(rows(0, 10, "ours"));
        lake.catalog.asAnotherEngine(
                1,
                table -> table.newAppend()
                        .appendFile(dataFile(table, rows(10, 3000, "theirs"), codec, pages))
                        .commit());

        assertThat(scan(FIELDS)).hasSize(3000).contains(Values.row(2999L, "theirs"));
        send(Operation.DELETE, rows(5, 2990, ""));
        assertThatThrownBy(this::commit).hasMessageContaining("COMMIT_CONFLICT");
        assertThat(parquetFiles()).hasSize(2);

        reopen();
        send(Operation.DELETE, rows(5, 2990, ""));
        commit();
        assertHolds(rows(0, 5, "ours"), rows(2990, 3000, "theirs"));
    }

    @Test
    void aDeleteFileThatSpansDataFilesIsSplitAndNoPositionIsDeletedTwice() {
        createWith(rows(0, 10, "a"));
        send(Operation.INSERT, rows(10, 20, "a"));
        send(Operation.DELETE, rows(1, 2, ""));
        commit();
        var files = dataFiles().stream().map(DataFile::location).sorted().toList();
        lake.catalog.asAnotherEngine(
                1,
                table -> table.newRowDelta()
                        .addDeletes(firstRowsOf(table, files))
                        .commit());

        reopen();
        send(Operation.DELETE, rows(0, 3, ""));
        commit();

        assertHolds(rows(3, 10, "a"), rows(11, 20, "a"));
        assertThat(summary("total-delete-files")).isEqualTo(2);
    }

    @Test
    void aTableThatAnotherEngineCompactedAndExpiredGivesAConflictAndThenStaysExact() {
        createWith(rows(0, 10, "a"));
        send(Operation.DELETE, rows(0, 1, ""));
        commit();
        reopen();
        var old = dataFiles().getFirst();
        lake.catalog.asAnotherEngine(1, table -> {
            table.newOverwrite()
                    .deleteFile(old)
                    .addFile(dataFile(table, rows(1, 10, "a"), "zstd", "v1"))
                    .commit();
            table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
        });

        send(Operation.UPSERT, rows(1, 3, "b"));
        assertThatThrownBy(this::commit).hasMessageContaining("COMMIT_CONFLICT");
        reopen();
        send(Operation.UPSERT, rows(1, 3, "b"));
        commit();

        assertHolds(rows(1, 3, "b"), rows(3, 10, "a"));
    }

    @Test
    void expiryKeepsTheFilesThatARollbackBroughtBack() {
        createWith(rows(0, 10, "a"));
        long first = lake.table(1).currentSnapshot().snapshotId();
        apply(new Change.Truncate(1));
        commit();
        lake.holds.add(lake.table(1).currentSnapshot().snapshotId());
        lake.catalog.asAnotherEngine(
                1, table -> table.manageSnapshots().rollbackTo(first).commit());
        reopen();
        send(Operation.INSERT, rows(10, 11, "a"));

        lake.pass(Duration.ofDays(8));
        commit();
        lake.awaitMaintenance();

        assertThat(lake.table(1).snapshot(first)).isNull();
        assertHolds(rows(0, 11, "a"));
    }

    @Test
    void aColumnThatAnotherEngineDroppedStopsChangesRatherThanTurningNull() {
        createWith(rows(0, 1, "a"));
        lake.catalog.asAnotherEngine(
                1, table -> table.updateSchema().deleteColumn("label").commit());
        assertThat(scan(FIELDS)).isEqualTo(rows(0, 1, null));

        reopen();
        send(Operation.INSERT, rows(1, 2, "a"));

        assertThatThrownBy(this::commit).hasMessageContainingAll("shop.items", "reload");
    }

    @ParameterizedTest
    @ValueSource(strings = {"data", "deletes", "manifest"})
    void aFileOfAnotherTableIsNeverRead(String kind) {
        createWith(rows(0, 10, "a"));
        var theirs = fileOfAnotherTable();

        long before = lake.table(1).currentSnapshot().snapshotId();
        lake.catalog.asAnotherEngine(
                1,
                table -> (switch (kind) {
                            case "data" -> table.newAppend().appendFile(theirs);
                            case "deletes" ->
                                table.newRowDelta()
                                        .addDeletes(FileMetadata.deleteFileBuilder(table.spec())
                                                .ofPositionDeletes()
                                                .withPath(table.location() + "/../"
                                                        + theirs.location().split("/shop/", 2)[1])
                                                .withFileSizeInBytes(theirs.fileSizeInBytes())
                                                .withRecordCount(1)
                                                .build());
                            default ->
                                table.newFastAppend()
                                        .appendManifest(
                                                manifestOf(theirs, lake.table(2).location() + "/metadata/theirs.avro"));
                        })
                        .commit());

        reopen();
        assertThatThrownBy(() -> scan(FIELDS)).hasMessageContainingAll("CONFLICT", "which is outside", "secrets");
        stream.close();
        assertThatThrownBy(() -> lake.bus.call(TableEndpoints.COMPACT, NAME)).hasMessageContaining("which is outside");
        reopen();
        send(Operation.DELETE, rows(100, 101, ""));
        assertThatThrownBy(this::commit).hasMessageContaining("which is outside");

        lake.catalog.asAnotherEngine(
                1, table -> table.manageSnapshots().rollbackTo(before).commit());
        reopen();
        send(Operation.DELETE, rows(0, 1, ""));
        commit();
        assertHolds(rows(1, 10, "a"));
    }

    @Test
    void expirySparesAFileOfAnotherTable() {
        createWith(rows(0, 10, "a"));
        var theirs = fileOfAnotherTable();
        lake.catalog.asAnotherEngine(
                1, table -> table.newAppend().appendFile(theirs).commit());
        long naming = lake.table(1).currentSnapshot().snapshotId();
        reopen();
        apply(new Change.Truncate(1));
        commit();

        lake.pass(Duration.ofDays(8));
        commit();
        lake.awaitMaintenance();
        lake.pass(Duration.ofHours(1));
        lake.awaitMaintenance();

        assertThat(lake.table(1).snapshot(naming)).isNull();
        assertThat(parquetFiles()).containsExactly(Path.of(URI.create(theirs.location())));
    }

    /** Its key index is in the writer's cache. */
    private DataFile fileOfAnotherTable() {
        apply(
                new Change.Create(2, new TableName("shop", "secrets"), SHAPE),
                new Change.Rows(2, Values.batch(FIELDS, rows(100, 101, "secret")), List.of(Operation.INSERT)));
        commit();
        return StoredFiles.read(lake.catalog.metadata(2), lake.warehouse.io(), Set.of())
                .data()
                .getFirst();
    }

    private ManifestFile manifestOf(DataFile file, String location) {
        var writer =
                ManifestFiles.write(2, lake.table(1).spec(), lake.warehouse.io().newOutputFile(location), null);
        try (writer) {
            writer.add(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return writer.toManifestFile();
    }

    private List<DataFile> dataFiles() {
        return StoredFiles.read(lake.catalog.metadata(1), lake.warehouse.io(), Set.of())
                .data();
    }

    private static DataFile dataFile(Table table, List<List<Object>> rows, String codec, String pages) {
        try {
            var writer = Parquet.writeData(newFile(table))
                    .forTable(table)
                    .createWriterFunc(GenericParquetWriter::create)
                    .set(TableProperties.PARQUET_COMPRESSION, codec)
                    .set("write.parquet.page-version", pages)
                    .set(TableProperties.PARQUET_PAGE_ROW_LIMIT, "200")
                    .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "4000")
                    .<Record>build();
            try (writer) {
                rows.forEach(row -> writer.write(
                        GenericRecord.create(table.schema()).copy("id", row.getFirst(), "label", row.getLast())));
            }
            return writer.toDataFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static DeleteFile firstRowsOf(Table table, List<String> dataFiles) {
        try {
            var writer =
                    Parquet.writeDeletes(newFile(table)).withSpec(table.spec()).<Record>buildPositionWriter();
            try (writer) {
                dataFiles.forEach(
                        file -> writer.write(PositionDelete.<Record>create().set(file, 0)));
            }
            return writer.toDeleteFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static OutputFile newFile(Table table) {
        return table.io().newOutputFile("%s/data/%s.parquet".formatted(table.location(), UUID.randomUUID()));
    }
}
