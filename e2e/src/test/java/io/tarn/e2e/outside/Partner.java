package io.tarn.e2e.outside;

import io.tarn.cli.server.EmbeddedMinio;
import io.tarn.cli.server.EmbeddedPostgres;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;

/** Someone else's JDBC catalog on PostgreSQL and MinIO, with {@code s3a://} locations, and an engine that writes to it. */
final class Partner implements AutoCloseable {
    static final Schema PEOPLE = new Schema(
            Types.NestedField.optional(1, "id", Types.IntegerType.get()),
            Types.NestedField.optional(2, "name", Types.StringType.get()));

    final String warehouse;
    final JdbcCatalog catalog = new JdbcCatalog();
    private final String bucket = Rig.newName("partner");
    private final String url;

    Partner() {
        warehouse = "s3a://" + bucket + "/their warehouse";
        var database = URI.create(Rig.newPostgresDatabase());
        url = "jdbc:postgresql://127.0.0.1:" + database.getPort() + database.getPath();
        catalog.initialize(
                "theirs",
                Map.of(
                        "uri",
                        url,
                        "warehouse",
                        warehouse,
                        "jdbc.user",
                        EmbeddedPostgres.USER,
                        "jdbc.password",
                        Rig.postgres().password(),
                        "io-impl",
                        S3FileIO.class.getName(),
                        "http-client.type",
                        "urlconnection",
                        "client.region",
                        "us-east-1",
                        "s3.endpoint",
                        Rig.minio().endpoint(),
                        "s3.access-key-id",
                        EmbeddedMinio.ACCESS_KEY,
                        "s3.secret-access-key",
                        Rig.minio().secretKey()));
        var table = catalog.buildTable(TableIdentifier.of("none", "none"), PEOPLE)
                .createTransaction()
                .table();
        ((S3FileIO) table.io()).client().createBucket(request -> request.bucket(bucket));
    }

    /** As a connection, with these fields more or otherwise. */
    Map<String, Object> definition(Map<String, ?> fields) {
        var definition = onS3(Map.of(
                "catalog",
                "jdbc",
                "uri",
                url,
                "user",
                EmbeddedPostgres.USER,
                "password",
                Rig.postgres().password(),
                "catalog_name",
                "theirs"));
        definition.putAll(fields);
        return definition;
    }

    /** A connection with the same warehouse and keys. */
    Map<String, Object> onS3(Map<String, ?> fields) {
        var definition = new HashMap<String, Object>(Map.of(
                "type",
                "iceberg",
                "warehouse",
                warehouse,
                "endpoint",
                Rig.minio().endpoint(),
                "access_key",
                EmbeddedMinio.ACCESS_KEY,
                "secret_key",
                Rig.minio().secretKey()));
        definition.putAll(fields);
        return definition;
    }

    /** Where MinIO keeps what lies at a location. */
    static Path onDisk(String location) {
        return Rig.minio().dataFolder().resolve(location.substring(location.indexOf("://") + 3));
    }

    Table people(String name) {
        return catalog.createTable(TableIdentifier.parse(name), PEOPLE);
    }

    Table table(String name) {
        return catalog.loadTable(TableIdentifier.parse(name));
    }

    void execute(String statement) throws SQLException {
        try (var connection = DriverManager.getConnection(
                        url, EmbeddedPostgres.USER, Rig.postgres().password());
                var sql = connection.createStatement()) {
            sql.execute(statement);
        }
    }

    /** @param values those of the first row, then those of the second, and so on */
    static void append(Table table, Object... values) throws IOException {
        table.newAppend()
                .appendFile(dataFile(table, rows(table.schema(), values)))
                .commit();
    }

    static void deleteWhere(Table table, String column, Object... values) throws IOException {
        var key = table.schema().select(column);
        var writer = Parquet.writeDeletes(newFile(table))
                .createWriterFunc(GenericParquetWriter::create)
                .rowSchema(key)
                .withSpec(table.spec())
                .equalityFieldIds(key.findField(column).fieldId())
                .<Record>buildEqualityWriter();
        try (writer) {
            writer.write(rows(key, values));
        }
        table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    }

    static void deleteFirstRow(Table table) throws IOException {
        var writer = Parquet.writeDeletes(newFile(table)).withSpec(table.spec()).<Record>buildPositionWriter();
        try (writer;
                var tasks = table.newScan().planFiles()) {
            writer.write(PositionDelete.<Record>create()
                    .set(tasks.iterator().next().file().location(), 0));
        }
        table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
    }

    /** Rewrites the whole table into one file. */
    static void compact(Table table) throws IOException {
        var rewrite =
                table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
        try (var tasks = table.newScan().planFiles()) {
            tasks.forEach(task -> {
                rewrite.deleteFile(task.file());
                task.deletes().forEach(rewrite::deleteFile);
            });
        }
        rewrite.addFile(dataFile(table, read(table))).commit();
    }

    /** With Iceberg's own reader. */
    static List<Record> read(Table table) throws IOException {
        var rows = new ArrayList<Record>();
        try (var found = IcebergGenerics.read(table).build()) {
            found.forEach(rows::add);
        }
        return rows;
    }

    @Override
    public void close() {
        catalog.close();
    }

    private static DataFile dataFile(Table table, List<Record> rows) throws IOException {
        var writer = Parquet.writeData(newFile(table))
                .forTable(table)
                .createWriterFunc(GenericParquetWriter::create)
                .<Record>build();
        try (writer) {
            writer.write(rows);
        }
        return writer.toDataFile();
    }

    private static OutputFile newFile(Table table) {
        return table.io().newOutputFile(table.locationProvider().newDataLocation(UUID.randomUUID() + "+%20.parquet"));
    }

    private static List<Record> rows(Schema schema, Object... values) {
        var rows = new ArrayList<Record>();
        int width = schema.columns().size();
        for (int at = 0; at < values.length; at++) {
            if (at % width == 0) {
                rows.add(GenericRecord.create(schema));
            }
            rows.getLast().set(at % width, values[at]);
        }
        return rows;
    }
}
