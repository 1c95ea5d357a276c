package io.tarn.common.warehouse;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsStorageCredentials;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * The files of an outside catalog, on S3 or on this machine. It uses only the keys that it is given: never Tarn's own,
 * and never those of the cloud's metadata address. Iceberg's clients make it by its name.
 */
public final class OutsideFiles implements DelegateFileIO, SupportsStorageCredentials {
    /** The folder of this machine outside which no file is touched. Without it, none is. */
    public static final String LOCAL_ROOT = "tarn.local-root";

    private static final String USUAL_REGION = "us-east-1";

    private static final Pattern ON_S3 = Pattern.compile("s3[an]?://([^/]+)/?(.*)");
    private static final List<String> CLIENT_PROPERTIES = List.of(
            S3FileIOProperties.ENDPOINT,
            AwsClientProperties.CLIENT_REGION,
            S3FileIOProperties.ACCESS_KEY_ID,
            S3FileIOProperties.SECRET_ACCESS_KEY,
            S3FileIOProperties.SESSION_TOKEN,
            S3FileIOProperties.SSE_TYPE,
            S3FileIOProperties.SSE_KEY);

    /** A REST catalog makes one of this class for each table that it loads, and most can share their client. */
    private static final LoadingCache<Map<String, String>, S3FileIO> STORES = Caffeine.newBuilder()
            .maximumSize(100)
            .<Map<String, String>, S3FileIO>evictionListener(
                    (_, store, _) -> requireNonNull(store).close())
            .build(OutsideFiles::openStore);

    private final LocalFileIO local = new LocalFileIO();
    private Map<String, String> properties = Map.of();
    private List<StorageCredential> vended = List.of();

    public static OutsideFiles with(Map<String, String> properties) {
        var files = new OutsideFiles();
        files.initialize(properties);
        return files;
    }

    @Override
    public void initialize(Map<String, String> given) {
        properties = Map.copyOf(given);
    }

    @Override
    public Map<String, String> properties() {
        return properties;
    }

    @Override
    public void setCredentials(List<StorageCredential> credentials) {
        vended = List.copyOf(credentials);
    }

    @Override
    public List<StorageCredential> credentials() {
        return vended;
    }

    @Override
    public InputFile newInputFile(String location) {
        if (properties.containsKey(CatalogProperties.FILE_IO_IMPL) && location.endsWith(".metadata.json")) {
            // Iceberg's catalogs try to read it for a minute and a half, after any failure but this one.
            try {
                return newInputFile(
                        location, storeOf(location).newInputFile(location).getLength());
            } catch (SdkException | TarnException e) {
                throw new NotFoundException(e, "%s cannot be read", location);
            }
        }
        return storeOf(location).newInputFile(location);
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return storeOf(location).newInputFile(location, length);
    }

    @Override
    public OutputFile newOutputFile(String location) {
        return storeOf(location).newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
        storeOf(location).deleteFile(location);
    }

    @Override
    public void deleteFiles(Iterable<String> locations) {
        var byStore = new HashMap<DelegateFileIO, List<String>>();
        locations.forEach(file ->
                byStore.computeIfAbsent(storeOf(file), _ -> new ArrayList<>()).add(file));
        byStore.forEach(DelegateFileIO::deleteFiles);
    }

    @Override
    public Iterable<FileInfo> listPrefix(String folder) {
        return storeOf(folder).listPrefix(folder);
    }

    @Override
    public void deletePrefix(String folder) {
        storeOf(folder).deletePrefix(folder);
    }

    /** The names directly in a folder, none if it is missing. Those of folders end in a slash. */
    public List<String> namesIn(String folder) {
        var store = storeOf(folder);
        var parts = ON_S3.matcher(folder + "/");
        if (store instanceof S3FileIO s3 && parts.matches()) {
            return s3
                    .client()
                    .listObjectsV2Paginator(request -> request.bucket(parts.group(1))
                            .prefix(parts.group(2))
                            .delimiter("/"))
                    .stream()
                    .flatMap(page -> Stream.concat(
                            page.commonPrefixes().stream().map(CommonPrefix::prefix),
                            page.contents().stream().map(S3Object::key)))
                    .map(key -> key.substring(parts.group(2).length()))
                    .toList();
        }
        var files = LocalFile.path(folder).toFile().listFiles();
        return Stream.ofNullable(files)
                .flatMap(Arrays::stream)
                .map(file -> file.getName() + (file.isDirectory() ? "/" : ""))
                .toList();
    }

    private static AwsCredentialsProvider keysIn(Map<String, String> properties) {
        var id = properties.get(S3FileIOProperties.ACCESS_KEY_ID);
        var secret = properties.get(S3FileIOProperties.SECRET_ACCESS_KEY);
        var session = properties.get(S3FileIOProperties.SESSION_TOKEN);
        if (id == null || secret == null) {
            return AnonymousCredentialsProvider.create();
        }
        return StaticCredentialsProvider.create(
                session == null
                        ? AwsBasicCredentials.create(id, secret)
                        : AwsSessionCredentials.create(id, secret, session));
    }

    private DelegateFileIO storeOf(String location) {
        if (ON_S3.matcher(location).matches()) {
            var all = new HashMap<>(properties);
            vended.stream()
                    .filter(keys ->
                            Warehouse.usualSpelling(location).startsWith(Warehouse.usualSpelling(keys.prefix())))
                    .max(Comparator.comparingInt(keys -> keys.prefix().length()))
                    .ifPresent(keys -> all.putAll(keys.config()));
            all.keySet().retainAll(CLIENT_PROPERTIES);
            return STORES.get(all);
        }
        var root = properties.get(LOCAL_ROOT);
        if (root == null || !LocalFile.path(location).normalize().startsWith(LocalFile.path(root))) {
            throw new TarnException(
                    ErrorCode.STORAGE_ERROR,
                    "%s is neither on S3 nor in the connection's folder. If it is on this machine, give a folder that holds it as 'warehouse'."
                            .formatted(location));
        }
        return local;
    }

    private static S3FileIO openStore(Map<String, String> properties) {
        var endpoint = properties.get(S3FileIOProperties.ENDPOINT);
        var client = S3Storage.clientAt(endpoint == null ? null : URI.create(endpoint))
                .defaultsMode(DefaultsMode.STANDARD)
                .region(Region.of(properties.getOrDefault(AwsClientProperties.CLIENT_REGION, USUAL_REGION)))
                .credentialsProvider(keysIn(properties))
                .build();
        return S3Storage.io(client, properties);
    }
}
