package io.tarn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.tarn.cli.command.CommandSet;
import io.tarn.cli.serve.Environment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/**
 * Runs the usual client commands against canned replies, so that the JVM can record the classes they load. The launcher
 * starts later commands from that record.
 */
public final class Rehearsal {
    private static final String JOB = """
            {"name": "j", "definition": {"source": "s"}, "status": {"state": "idle", "lag_seconds": 0.5,
             "last_commit_at": "2000-01-01T00:00:00Z", "tables": {"t": {"namespace": "n", "destination": "t", "state": "current"}}}}""";
    private static final Map<String, String> REPLIES = Map.of(
            "jobs", "[" + JOB + "]",
            "j", JOB,
            "layers", "[{\"name\": \"l\", \"definition\": {}, \"status\": {\"state\": \"current\", \"warnings\": []}}]",
            "loads", """
                    [{"name": "l", "status": {"state": "done"},
                      "definition": {"from": {"connection": "c", "topic": "t", "format": "json"}, "into": {"connection": "c", "table": "t"}}}]""",
            "sync", "{\"state\": \"idle\", \"tables\": {}}",
            "verify", "{\"equal\": true, \"tables\": {}}",
            "plan", "{\"action\": \"create\", \"after\": {\"a\": 1}, \"changed_secrets\": []}",
            "sql", "{\"columns\": [{\"name\": \"c\"}], \"rows\": [[0.5]]}");
    private static final List<String> COMMANDS = List.of(
            "--help",
            "sql --help",
            "status",
            "status j --json",
            "sync j",
            "verify j",
            "sql 1",
            "export jobs",
            "list jobs",
            "tables",
            "apply - --dry-run",
            "apply -");

    private Rehearsal() {}

    public static void main(String[] arguments) throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", call -> {
                    String path = call.getRequestURI().getPath();
                    call.sendResponseHeaders(200, 0);
                    call.getResponseBody()
                            .write(REPLIES.getOrDefault(path.substring(path.lastIndexOf('/') + 1), "[]")
                                    .getBytes(UTF_8));
                    call.close();
                });
        server.start();
        Environment environment = new Environment(
                Map.of("TARN_URL", "http://127.0.0.1:" + server.getAddress().getPort(), "TARN_TOKEN", "none"));
        int worst = 0;
        for (String command : COMMANDS) {
            System.setIn(new ByteArrayInputStream("jobs: {j: {a: [b]}}".getBytes(UTF_8)));
            worst = Math.max(worst, CommandSet.run(environment, command.split(" ")));
        }
        server.stop(0);
        System.exit(worst);
    }
}
