package io.tarn.e2e.cluster;

import static org.awaitility.Awaitility.await;

import io.tarn.cli.Tarn;
import io.tarn.cli.clickhouse.EmbeddedClickHouse;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.server.EmbeddedPostgres;
import io.tarn.cli.tool.Tool;
import io.tarn.e2e.Relay;
import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Container;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What {@code docker compose up} runs, with two of each service, as processes of this machine. Tarn, the proxy and the
 * S3 store get the file's commands and environment, with its host names replaced. The rig's PostgreSQL and ClickHouse
 * stand in for theirs. Tarn reaches all three servers through relays.
 */
final class Stack implements AutoCloseable {
    static final List<String> SERVICES = List.of("gateway", "catalog", "writer", "cdc", "query");

    /** Ten JVMs share the machine. */
    private static final List<String> SMALL_JVM =
            List.of("-Xmx384m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dtarn.snapshot.chunkRows=250");

    private final Path postgresFolder = Rig.newFolder("postgres");
    private final Path clickHouseFolder = Rig.newFolder("clickhouse");
    private final Subnet subnet = new Subnet();
    private final Map<String, List<Container>> containers = new LinkedHashMap<>();
    private final Map<String, Relay> relays = new LinkedHashMap<>();
    private final String proxy = subnet.newAddress("proxy");
    private EmbeddedPostgres postgres = startPostgres();
    private EmbeddedClickHouse clickHouse = startClickHouse();
    private final ComposeFile file = ComposeFile.read(Map.of(
            "POSTGRES_PASSWORD", postgres.password(),
            "CLICKHOUSE_PASSWORD", clickHouse.settings().password().clearText()));

    Stack() throws IOException {
        var s3 = subnet.newAddress("s3");
        relays.put("postgres:5432", new Relay(postgres.port()));
        relays.put("clickhouse:8123", new Relay(clickHouse.settings().url().getPort()));
        relays.put("s3:8333", new Relay(new InetSocketAddress(InetAddress.ofLiteral(s3), 8333)));
        for (String service : SERVICES) {
            containers.put(service, List.of(tarn(service, 1), tarn(service, 2)));
        }
        containers.put("proxy", List.of(proxy()));
        containers.put("s3", List.of(store(s3)));
    }

    /** All at once and PostgreSQL last, so the services have to wait for it, for the store and for each other. */
    void up() throws IOException {
        postgres.close();
        containers.values().forEach(replicas -> replicas.forEach(Container::start));
        await().atMost(Duration.ofMinutes(5))
                .until(() -> replicas("cdc").getFirst().log().contains("This member waits"));
        postgres = startPostgres();
        containers.values().forEach(replicas -> replicas.forEach(Container::awaitHealthy));
    }

    List<Container> replicas(String service) {
        return containers.get(service);
    }

    Relay relayTo(String service) {
        return relays.entrySet().stream()
                .filter(relay -> relay.getKey().startsWith(service + ":"))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    String url() {
        return "http://" + proxy + ":8000";
    }

    ApiClient api() {
        return new ApiClient(url(), file.environment("gateway").get("TARN_TOKEN"));
    }

    void restartPostgres() throws IOException {
        postgres.close();
        postgres = startPostgres();
    }

    void restartClickHouse() {
        clickHouse.close();
        clickHouse = startClickHouse();
    }

    @Override
    public void close() throws IOException {
        containers.values().forEach(replicas -> replicas.forEach(Container::close));
        for (Relay relay : relays.values()) {
            relay.close();
        }
        clickHouse.close();
        postgres.close();
        subnet.close();
    }

    private EmbeddedPostgres startPostgres() throws IOException {
        return new EmbeddedPostgres(postgresFolder, "fsync=off", "max_connections=400");
    }

    private EmbeddedClickHouse startClickHouse() {
        return EmbeddedClickHouse.start(Tool.libchdb(), clickHouseFolder, null);
    }

    private Container tarn(String service, int replica) throws IOException {
        var address = subnet.newAddress(service);
        var environment = new HashMap<>(file.environment(service));
        environment.replaceAll((_, value) -> local(value, address));
        // The image sets these.
        environment.putAll(Map.of(
                "TARN_HOME", Rig.newFolder(service).toString(),
                "LC_ALL", "C.UTF-8",
                "CLASSPATH", System.getProperty("java.class.path")));
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Rig.PROJECT.resolve("cli/jvm.options")));
        command.addAll(SMALL_JVM);
        command.add(Tarn.class.getName());
        command.addAll(file.list(service, "/command"));
        var check = new ProcessBuilder(file.list(service, "/healthcheck/test").stream()
                .skip(1)
                .map(word -> local(word, address))
                .toList());
        return new Container(
                service + "-" + replica,
                command,
                environment,
                () -> Commands.run(new ProcessBuilder(check.command())).status() == 0);
    }

    private Container proxy() throws IOException {
        var home = Rig.newFolder("proxy").toString();
        var mount = file.services().at("/proxy/volumes/0");
        var command = file.list("proxy", "/command").stream()
                .map(word -> word.equals("caddy")
                        ? Tool.CADDY.folder().resolve(word).toString()
                        : word.replace(
                                mount.path("target").asText(),
                                mount.path("source").asText()))
                .toList();
        var environment = new HashMap<>(Map.of("BIND", proxy, "DNS", subnet.dnsServer()));
        file.environment("proxy").forEach((name, value) -> environment.put(name, value.replace("/tmp", home)));
        return new Container("proxy", command, environment, () -> answers("proxy", proxy));
    }

    private Container store(String address) throws IOException {
        var data = Rig.newFolder("s3").toString();
        var command = Stream.concat(
                        Stream.of(Tool.SEAWEEDFS
                                .folder()
                                .resolve(file.list("s3", "/entrypoint").getFirst())
                                .toString()),
                        file.list("s3", "/command").stream()
                                .map(word -> local(word, address).replace("/data", data)))
                .toList();
        return new Container("s3", command, file.environment("s3"), () -> answers("s3", address));
    }

    /** Fetches what the service's health check does. */
    private boolean answers(String service, String address) {
        var url = URI.create(local(file.list(service, "/healthcheck/test").getLast(), address));
        try (var _ = url.toURL().openStream()) {
            return true;
        } catch (IOException notYet) {
            return false;
        }
    }

    /** The text as the container at this address needs it here. */
    private String local(String text, String address) {
        var replaced = text.replaceAll("0\\.0\\.0\\.0|127\\.0\\.0\\.1", address)
                .replace("//proxy:", "//" + proxy + ":")
                .replace("5432/tarn", "5432/" + EmbeddedPostgres.DATABASE);
        for (var relay : relays.entrySet()) {
            replaced = replaced.replace(
                    relay.getKey(), "127.0.0.1:" + relay.getValue().port());
        }
        return replaced;
    }
}
