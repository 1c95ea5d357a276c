package io.tarn.cli.clickhouse;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The child JVM that ClickHouse's engine runs in. It serves HTTP until its standard input closes. */
final class EngineHost {
    private static final String SERVE = "SYSTEM START LISTEN HTTP;"
            + " INSERT INTO FUNCTION null('line String') FROM INFILE '/dev/stdin' FORMAT LineAsString";

    /** Libraries, time zones, name look-up, certificates, and what the engine asks about the machine. */
    private static final String SYSTEM_FILES =
            "/lib /lib64 /usr/lib /usr/lib64 /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime"
                    + " /etc/hosts /etc/host.conf /etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf"
                    + " /etc/ssl/certs /etc/ssl/cert.pem /etc/pki/tls/certs /etc/pki/ca-trust /usr/share/ca-certificates"
                    + " /proc /sys /dev/null /dev/random /dev/urandom";

    private EngineHost() {}

    /** @param arguments the library, the engine's folder, the port, and the folders of lake files that it may read */
    static void main(String[] arguments) throws Throwable {
        var folder = Path.of(arguments[1]);
        var library = Path.of(arguments[0]);
        if (Sandbox.isAvailable()) {
            confine(
                    folder,
                    Stream.concat(
                            Stream.of(library), Arrays.stream(arguments).skip(3).map(Path::of)));
        }
        run(
                library,
                List.of(
                        "clickhouse",
                        "--path=" + folder.resolve("data"),
                        "--config-file=" + folder.resolve("config.xml"),
                        "--http_port=" + arguments[2],
                        "--query=" + SERVE));
        // The engine's threads would hold up an orderly exit.
        Runtime.getRuntime().halt(0);
    }

    private static void confine(Path folder, Stream<Path> readable) throws IOException {
        var sandbox = new Sandbox();
        readable.forEach(sandbox::allowReading);
        Stream.of(SYSTEM_FILES.split(" ")).map(Path::of).forEach(sandbox::allowReading);
        Stream.of(Path.of(System.getProperty("java.home")), folder.resolve("config.xml"), folder.resolve("users.xml"))
                .forEach(sandbox::allowReading);
        var data = folder.resolve("data");
        sandbox.allowWriting(data);
        sandbox.allowWriting(Path.of("/dev/null"));
        var databases = data.resolve("metadata");
        for (String part : List.of("metadata", "metadata_dropped", "store", "data", "tmp")) {
            Files.createDirectories(data.resolve(part));
        }
        // Of the databases' definitions, only those of earlier starts. The lake's comes later, and holds secrets.
        try (var parts = Files.list(data);
                var earlier = Files.list(databases)) {
            Stream.concat(parts.filter(part -> !part.equals(databases)), earlier)
                    .forEach(sandbox::allowReading);
        }
        sandbox.enter();
    }

    private static void run(Path library, List<String> command) throws Throwable {
        var arena = Arena.global();
        var engine = SymbolLookup.libraryLookup(library, arena);
        var linker = Linker.nativeLinker();
        // The JVM needs its own signal handlers.
        linker.downcallHandle(
                        engine.findOrThrow("chdb_set_signal_handlers_enabled"), FunctionDescriptor.ofVoid(JAVA_INT))
                .invoke(0);
        var words = arena.allocate(ADDRESS, command.size() + 1L);
        for (int index = 0; index < command.size(); index++) {
            words.setAtIndex(ADDRESS, index, arena.allocateFrom(command.get(index)));
        }
        linker.downcallHandle(engine.findOrThrow("chdb_query_cmdline"), FunctionDescriptor.ofVoid(JAVA_INT, ADDRESS))
                .invoke(command.size(), words);
    }
}
