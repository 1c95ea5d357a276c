package io.tarn.cli.serve;

import static java.util.Objects.requireNonNullElse;

import io.tarn.cli.client.ApiClient;
import io.tarn.cli.server.Ports;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ClickHouseSettings;
import io.tarn.common.service.WarehouseSettings;
import io.tarn.common.service.WebSettings;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The {@code TARN_} variables, checked. An empty one counts as unset. Errors never repeat a value that may be secret. */
public record Environment(Map<String, String> variables) {
    private static final Pattern TOKEN = Pattern.compile("[!-~]+");

    /** Keeps only the home, the token and where to listen, and adds these variables. */
    public Environment embeddedWith(Map<String, String> others) {
        Map<String, String> kept = new HashMap<>(variables);
        kept.keySet().removeIf(name -> name.matches("TARN_(POSTGRES_URL|CLICKHOUSE_URL|WAREHOUSE|CLUSTER_HOST|S3_.*)"));
        kept.putAll(others);
        return new Environment(kept);
    }

    public Path home() {
        Path data = text("XDG_DATA_HOME")
                .map(Path::of)
                .orElse(Path.of(text("HOME").orElse(System.getProperty("user.home")), ".local", "share"));
        return text("TARN_HOME")
                .map(Path::of)
                .orElse(data.resolve("tarn"))
                .toAbsolutePath()
                .normalize();
    }

    String host() {
        return text("TARN_HOST").orElse(Ports.LOOPBACK);
    }

    int port() {
        return port("TARN_PORT", 8000);
    }

    int catalogPort() {
        return port("TARN_CATALOG_PORT", 8181);
    }

    WebSettings web() {
        Optional<Path> certificate = file("TARN_TLS_CERT");
        Optional<Path> key = file("TARN_TLS_KEY");
        if (certificate.isPresent() != key.isPresent()) {
            throw TarnException.invalid("only one of TARN_TLS_CERT and TARN_TLS_KEY is set. Set both, or neither.");
        }
        String trustProxy = text("TARN_TRUST_PROXY").orElse("false");
        if (!trustProxy.matches("true|false")) {
            throw TarnException.invalid("TARN_TRUST_PROXY is '%s'. Use true or false.".formatted(trustProxy));
        }
        return new WebSettings(
                certificate.isPresent()
                        ? new WebSettings.Tls(certificate.get(), key.orElseThrow(), Ports.free())
                        : null,
                text("TARN_METRICS_PORT").isPresent() ? port("TARN_METRICS_PORT", 0) : null,
                Boolean.parseBoolean(trustProxy));
    }

    /** The client that commands use. */
    public ApiClient api() {
        return api(apiUrl(), existingToken());
    }

    /** Whether a Tarn is named by its URL, or something listens where this one would. */
    public boolean expectsServer() {
        URI url = URI.create(apiUrl());
        if (text("TARN_URL").isPresent()) {
            return true;
        }
        try (Socket _ = new Socket(url.getHost(), url.getPort())) {
            return true;
        } catch (IOException _) {
            return false;
        }
    }

    ApiClient api(String url, String token) {
        return new ApiClient(
                url, token, file("TARN_TLS_CA").or(() -> file("TARN_TLS_CERT")).orElse(null));
    }

    private Optional<Path> file(String name) {
        Optional<Path> file = text(name).map(path -> Path.of(path).toAbsolutePath());
        if (file.isPresent() && !(Files.isRegularFile(file.get()) && Files.isReadable(file.get()))) {
            throw TarnException.invalid(
                    "%s does not name a file that can be read. Give the path of a PEM file.".formatted(name));
        }
        return file;
    }

    /** Where client commands find the API. */
    public String apiUrl() {
        return url("TARN_URL", "https?", "http://host:8000").map(URI::toString).orElseGet(() -> ownUrl(port()));
    }

    String ownUrl(int port) {
        String host = host().matches("0\\.0\\.0\\.0|::") ? Ports.LOOPBACK : host();
        String scheme = text("TARN_TLS_CERT").isPresent() ? "https://" : "http://";
        return scheme + (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    Optional<String> givenToken() {
        Optional<String> token = text("TARN_TOKEN");
        if (token.isPresent() && !TOKEN.matcher(token.get()).matches()) {
            throw TarnException.invalid("TARN_TOKEN cannot be sent in a header. Use ASCII without spaces.");
        }
        return token;
    }

    Path tokenFile() {
        return home().resolve("token");
    }

    public String existingToken() {
        return givenToken().orElseGet(() -> {
            try {
                return Files.readString(tokenFile()).strip();
            } catch (IOException e) {
                throw new TarnException(
                        ErrorCode.UNAUTHORIZED,
                        "cannot read the token in %s. Start `tarn serve`, or set TARN_HOME or TARN_TOKEN as for the server."
                                .formatted(tokenFile()),
                        e);
            }
        });
    }

    Optional<URI> postgres() {
        return url("TARN_POSTGRES_URL", "postgres(ql)?", "postgresql://user:password@host:5432/database");
    }

    Optional<ClickHouseSettings> clickHouse() {
        return url("TARN_CLICKHOUSE_URL", "https?", "http://user:password@host:8123")
                .map(url -> {
                    String[] login =
                            requireNonNullElse(url.getUserInfo(), "default").split(":", 2);
                    return new ClickHouseSettings(
                            URI.create(url.toString().replaceFirst("//[^/]*@", "//")),
                            login[0],
                            new Secret(login.length > 1 ? login[1] : ""),
                            false,
                            url("TARN_CATALOG_URL", "https?", "http://host:8181")
                                    .orElse(null));
                });
    }

    WarehouseSettings warehouse(Path defaultFolder) {
        String location = text("TARN_WAREHOUSE").orElse(defaultFolder.toString());
        if (!location.contains("://")) {
            return WarehouseSettings.local(Path.of(location));
        }
        return new WarehouseSettings(
                location,
                url("TARN_S3_ENDPOINT", "https?", "https://host:9000").orElse(null),
                text("TARN_S3_REGION").orElse(null),
                text("TARN_S3_ACCESS_KEY").map(Secret::new).orElse(null),
                text("TARN_S3_SECRET_KEY").map(Secret::new).orElse(null),
                encryption(),
                text("TARN_S3_KMS_KEY_ID").orElse(null),
                text("TARN_S3_VENDING_ROLE")
                        .map(role -> new WarehouseSettings.Vending(
                                role,
                                url("TARN_S3_STS_ENDPOINT", "https?", "https://host:9000")
                                        .orElse(null)))
                        .orElse(null));
    }

    private WarehouseSettings.Encryption encryption() {
        String choice = text("TARN_S3_ENCRYPTION").orElse("none");
        return Arrays.stream(WarehouseSettings.Encryption.values())
                .filter(known -> known.name().equalsIgnoreCase(choice))
                .findFirst()
                .orElseThrow(() ->
                        TarnException.invalid("TARN_S3_ENCRYPTION is '%s'. Use none, s3 or kms.".formatted(choice)));
    }

    int port(String name, int otherwise) {
        String text = text(name).orElse(Integer.toString(otherwise));
        if (!text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > 65_535) {
            throw TarnException.invalid("%s is '%s'. Use a number from 1 to 65535.".formatted(name, text));
        }
        return Integer.parseInt(text);
    }

    private Optional<URI> url(String name, String schemes, String form) {
        return text(name)
                .map(text -> parse(text)
                        .filter(url -> url.getHost() != null
                                && url.getPort() <= 65_535
                                && requireNonNullElse(url.getScheme(), "").matches(schemes))
                        .orElseThrow(() -> TarnException.invalid(
                                "%s is not a URL of the form %s. Percent-encode symbols in a user or password."
                                        .formatted(name, form))));
    }

    private static Optional<URI> parse(String url) {
        try {
            return Optional.of(new URI(url));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    Optional<String> text(String name) {
        return Optional.ofNullable(variables.get(name)).filter(value -> !value.isEmpty());
    }
}
