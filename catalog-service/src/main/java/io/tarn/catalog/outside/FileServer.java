package io.tarn.catalog.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tarn.common.catalog.CatalogEndpoints;
import io.tarn.common.outside.FileGrant;
import io.tarn.common.outside.OutsideCatalogs;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.Blocking;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.warehouse.Warehouse;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;

/**
 * Hands ClickHouse the files of outside tables, as much of S3 as it needs for that. So it never holds their keys, and
 * reaches the stores and folders that Tarn does. A lake table comes this way only if it needs {@link EqualityKeys}.
 */
final class FileServer {
    private static final Pattern ACCESS_KEY = Pattern.compile("Credential=([^/]+)/");
    private static final Pattern RANGE = Pattern.compile("bytes=(\\d{1,18})-(\\d{0,18})");
    private static final int PIECE_BYTES = 256 << 10;
    private static final int CACHE_BYTES = 16 << 20;

    /** Far shorter than vended keys last. */
    private static final Duration KEPT = Duration.ofMinutes(1);

    private final OutsideCatalogs catalogs;
    private final ServiceContext services;
    private final Cache<String, GrantedTable> tables = Caffeine.newBuilder()
            .maximumWeight(CACHE_BYTES)
            .weigher((String _, GrantedTable table) -> table.metadata().length)
            .expireAfterWrite(KEPT)
            .build();
    private final Cache<String, Long> lengths =
            Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(KEPT).build();

    FileServer(OutsideCatalogs catalogs, ServiceContext services) {
        this.catalogs = catalogs;
        this.services = services;
    }

    void handle(HttpServerRequest request) {
        var login = ACCESS_KEY.matcher(requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), ""));
        var grant = login.find()
                ? FileGrant.verified(login.group(1), services.settings().token())
                        .orElse(null)
                : null;
        if (grant == null || !List.of(HttpMethod.GET, HttpMethod.HEAD).contains(request.method())) {
            refuse(request.response(), new TarnException(ErrorCode.FORBIDDEN, "this needs a valid grant to read."));
            return;
        }
        Blocking.run(() -> serve(grant, request))
                .onFailure(failure -> refuse(request.response(), TarnException.from(failure)));
    }

    private void serve(FileGrant grant, HttpServerRequest request) {
        try {
            var path = URLDecoder.decode(
                    request.path().substring(FileGrant.PATH.length()).replace("+", "%2B"), UTF_8);
            var table = cached(tables, grant.folder(), () -> load(grant));
            if (path.equals(grant.folder() + FileGrant.METADATA)) {
                send(new InMemoryInputFile(path, table.metadata()), table.metadata().length, request);
            } else if (table.hasEqualityDeletesIn(path)) {
                var manifest = EqualityKeys.doubled(table.file(path));
                send(new InMemoryInputFile(path, manifest), manifest.length, request);
            } else {
                var file = table.file(path);
                send(file, cached(lengths, grant.folder() + path, () -> lengthOf(file)), request);
            }
        } catch (NotFoundException _) {
            throw GrantedTable.gone(grant.table());
        } catch (IOException | RuntimeException e) {
            var connection = grant.table().connection();
            throw connection == null
                    ? TarnException.from(e)
                    : catalogs.get(connection).explain(e);
        }
    }

    /** The cache's own loading would hold up other keys while a store answers. */
    private static <T> T cached(Cache<String, T> cache, String key, Supplier<T> load) {
        var value = cache.getIfPresent(key);
        if (value == null) {
            value = load.get();
            cache.put(key, value);
        }
        return value;
    }

    private GrantedTable load(FileGrant grant) {
        var name = grant.table();
        var connection = name.connection();
        if (connection != null) {
            var table = catalogs.get(connection).load(name).orElseThrow(() -> GrantedTable.gone(name));
            return new GrantedTable(grant, table.metadata(), table.io(), _ -> true);
        }
        var table = services.bus().call(CatalogEndpoints.PIN, Set.of(name)).get(name);
        if (table == null) {
            throw GrantedTable.gone(name);
        }
        var lake = services.warehouse();
        return new GrantedTable(
                grant,
                table.metadata(),
                lake.io(),
                file -> Warehouse.pathWithin(lake.location(), file).isPresent());
    }

    private static long lengthOf(InputFile file) {
        if (!file.exists()) {
            throw new NotFoundException("%s", file.location());
        }
        return file.getLength();
    }

    /** Each piece waits for the one before, so a slow reader holds no more than one. */
    private static void send(InputFile file, long length, HttpServerRequest request) throws IOException {
        var response = request.response()
                .putHeader(
                        HttpHeaders.ETAG, "\"%x-%x\"".formatted(file.location().hashCode(), length))
                .putHeader(HttpHeaders.LAST_MODIFIED, "Thu, 01 Jan 2026 00:00:00 GMT");
        var range = RANGE.matcher(requireNonNullElse(request.getHeader("Range"), ""));
        long start = 0;
        long end = length;
        if (range.matches()) {
            start = Math.min(Long.parseLong(range.group(1)), length);
            end = range.group(2).isEmpty() ? length : Math.clamp(Long.parseLong(range.group(2)) + 1, start, length);
            response.setStatusCode(206)
                    .putHeader(HttpHeaders.CONTENT_RANGE, "bytes %d-%d/%d".formatted(start, end - 1, length));
        }
        response.putHeader(HttpHeaders.CONTENT_LENGTH, Long.toString(end - start));
        if (request.method().equals(HttpMethod.GET)) {
            try (var bytes = file.newStream()) {
                bytes.seek(start);
                for (long at = start; at < end; at += PIECE_BYTES) {
                    var piece = new byte[(int) Math.min(PIECE_BYTES, end - at)];
                    new DataInputStream(bytes).readFully(piece);
                    response.write(Buffer.buffer(piece)).await();
                }
            }
        }
        response.end();
    }

    /** Never with a status of 500 or more, which ClickHouse would try again for minutes. */
    private static void refuse(HttpServerResponse response, TarnException failure) {
        if (response.headWritten()) {
            response.reset();
            return;
        }
        boolean missing = failure.code() == ErrorCode.NOT_FOUND;
        response.headers().clear();
        response.setStatusCode(missing ? 404 : 403)
                .putHeader(HttpHeaders.CONTENT_TYPE, "application/xml")
                .end("<Error><Code>%s</Code><Message>%s</Message></Error>"
                        .formatted(
                                missing ? "NoSuchKey" : "AccessDenied",
                                failure.detail().replace("&", "&amp;").replace("<", "&lt;")));
    }
}
