package io.tarn.common.warehouse;

import io.tarn.common.access.Credentials;
import io.tarn.common.definition.Secret;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.stream.TableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;

/** The folder or S3 prefix that holds the lake's files. */
public final class Warehouse implements AutoCloseable {
    private static final int LONGEST_FOLDER_NAME = 100;
    private static final Pattern FILE_SCHEME = Pattern.compile("^file:/+");
    private static final Pattern HADOOP_S3_SCHEME = Pattern.compile("^s3[an]:");

    private final String location;
    private final DelegateFileIO io;
    private final Function<TableName, String> folders;

    private Warehouse(String location, DelegateFileIO io) {
        this(location, io, name -> folderIn(location, name));
    }

    /**
     * Over files that someone else has opened.
     *
     * @param folders where a new table of that name belongs
     */
    public Warehouse(String location, DelegateFileIO io, Function<TableName, String> folders) {
        this.location = location;
        this.io = io;
        this.folders = folders;
    }

    public static String folderIn(String location, TableName name) {
        return "%s/%s/%s".formatted(location, namespaceFolder(name.namespace()), folderName(name.table()));
    }

    /** Creates the folder or bucket if it is missing. */
    public static Warehouse open(WarehouseSettings settings) {
        return new Warehouse(
                settings.location(),
                settings.isLocal() ? LocalFileIO.open(settings.location()) : S3Storage.open(settings));
    }

    public FileIO io() {
        return io;
    }

    /** The S3 access key, the secret key and any session token, as they are now. None for a local warehouse. */
    public List<Secret> keys() {
        return io instanceof LocalFileIO ? List.of() : S3Storage.keys(io);
    }

    /** Has no slash at its end. */
    public String location() {
        return location;
    }

    /** Never given twice. The name in it is only a hint for people: a table keeps its location when it is renamed. */
    public String newTableLocation(TableName name) {
        return folders.apply(name) + "-" + UUID.randomUUID().toString().replace("-", "");
    }

    /** The path from a folder down to a file, with a slash at its start. Empty unless the file is inside. */
    public static Optional<String> pathWithin(String folder, String file) {
        var start = usualSpelling(folder);
        return Optional.of(usualSpelling(file))
                .filter(path -> path.startsWith(start + "/"))
                .map(path -> path.substring(start.length()))
                .filter(path -> !(path + "/").contains("/../"));
    }

    /** The files in a folder, at any depth. */
    public Iterable<FileInfo> list(String folder) {
        return io.listPrefix(withSlash(folder));
    }

    /** Deletes a folder with all that is in it. */
    public void deletePrefix(String folder) {
        io.deletePrefix(withSlash(folder));
    }

    @Override
    public void close() {
        io.close();
    }

    /** Hadoop writes {@code file:/a} for {@code file:///a}, and {@code s3a:} for {@code s3:}. */
    static String usualSpelling(String location) {
        return HADOOP_S3_SCHEME
                .matcher(FILE_SCHEME.matcher(location).replaceFirst("/"))
                .replaceFirst("s3:");
    }

    private static String withSlash(String folder) {
        return folder.endsWith("/") ? folder : folder + "/";
    }

    /** No two namespaces share one, since the right to write a namespace covers its folder. */
    private static String namespaceFolder(String namespace) {
        var name = folderName(namespace);
        return name.equals(namespace)
                ? name
                : name + "-" + Credentials.digest(namespace).substring(0, 16);
    }

    private static String folderName(String name) {
        var safe = name.replaceAll("[^A-Za-z0-9_]", "_");
        return safe.substring(0, Math.min(safe.length(), LONGEST_FOLDER_NAME));
    }
}
