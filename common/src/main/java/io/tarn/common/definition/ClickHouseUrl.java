package io.tarn.common.definition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.tarn.common.problem.TarnException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of a ClickHouse URL, in any of the spellings that drivers use. No refusal repeats it: it may hold a password. */
record ClickHouseUrl(
        String withoutLogin,
        URI http,
        @Nullable String database,
        @Nullable String user,
        @Nullable Secret password) {
    private static final Pattern START =
            Pattern.compile("(?i)(?:jdbc:(?:clickhouse|ch):(https?:)?|(https?:)|clickhouse(s)?:)(?=//)");
    private static final List<String> TLS = List.of("ssl", "secure");
    private static final List<String> LOGIN = List.of("user", "username", "password");
    private static final List<Integer> NATIVE_PORTS = List.of(9000, 9440);

    static ClickHouseUrl parse(String url) {
        var start = START.matcher(url);
        if (!start.lookingAt()) {
            throw malformed();
        }
        var rest = hostAndPath(url.substring(start.end()));
        var parameters = parameters(rest);
        var scheme = start.group(1) == null ? start.group(2) : start.group(1);
        boolean secure = start.group(3) != null
                || "https:".equalsIgnoreCase(scheme)
                || TLS.stream()
                        .anyMatch(name -> parameters.getOrDefault(name, "").matches("(?i)true|1"));
        boolean web = start.group(2) != null;
        if (!web && NATIVE_PORTS.contains(rest.getPort())) {
            throw TarnException.invalid(
                    "the port %d in 'url' is that of ClickHouse's native protocol. Give its HTTP port, usually 8123, or 8443 with TLS."
                            .formatted(rest.getPort()));
        }
        var port = rest.getPort() < 0 ? "" : ":" + rest.getPort();
        var usualPort = web || !port.isEmpty() ? "" : secure ? ":8443" : ":8123";
        var login = requireNonNullElse(rest.getUserInfo(), "").split(":", 2);
        var password = login.length > 1 ? login[1] : parameters.get("password");
        var path = rest.getPath().replaceAll("^/|/$", "");
        if (path.contains("/")) {
            throw malformed();
        }
        return new ClickHouseUrl(
                start.group() + "//" + rest.getHost() + port + rest.getRawPath() + queryWithoutLogin(rest),
                URI.create((secure ? "https://" : "http://") + rest.getHost() + port + usualPort),
                path.isEmpty() ? parameters.get("database") : path,
                login[0].isEmpty() ? parameters.getOrDefault("user", parameters.get("username")) : login[0],
                password == null ? null : new Secret(password));
    }

    private static URI hostAndPath(String text) {
        try {
            var rest = new URI(text);
            if (rest.getHost() == null || rest.getPort() > 65_535 || rest.getFragment() != null) {
                throw malformed();
            }
            return rest;
        } catch (URISyntaxException _) {
            throw malformed();
        }
    }

    private static Map<String, String> parameters(URI rest) {
        var parameters = new HashMap<String, String>();
        for (var pair : pairs(rest).toList()) {
            var nameAndValue = pair.split("=", 2);
            var name = nameAndValue[0];
            if (!name.equals("database") && !TLS.contains(name) && !LOGIN.contains(name)) {
                throw TarnException.invalid(
                        "the field 'url' has a parameter that Tarn would ignore. Keep only database, user, password, ssl and secure.");
            }
            parameters.put(name, nameAndValue.length > 1 ? URLDecoder.decode(nameAndValue[1], UTF_8) : "true");
        }
        return parameters;
    }

    private static String queryWithoutLogin(URI rest) {
        var kept = pairs(rest)
                .filter(pair -> !LOGIN.contains(pair.split("=", 2)[0]))
                .collect(joining("&"));
        return kept.isEmpty() ? "" : "?" + kept;
    }

    private static Stream<String> pairs(URI rest) {
        return Stream.ofNullable(rest.getRawQuery()).flatMap(query -> Stream.of(query.split("&")));
    }

    private static TarnException malformed() {
        return TarnException.invalid(
                "the field 'url' is not a ClickHouse URL with one host. Write it like http://host:8123, https://host:8443/database, clickhouse://host or jdbc:clickhouse://host:8123/database.");
    }
}
