package io.tarn.cli.clickhouse;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;

/** The child JVM that ClickHouse's engine runs in. It serves HTTP until its standard input closes. */
final class EngineHost {
    private static final String SERVE = "SYSTEM START LISTEN HTTP;"
            + " INSERT INTO FUNCTION null('line String') FROM INFILE '/dev/stdin' FORMAT LineAsString";

    private EngineHost() {}

    /** @param arguments the library, the engine's folder and the port */
    static void main(String[] arguments) throws Throwable {
        var folder = Path.of(arguments[1]);
        run(
                Path.of(arguments[0]),
                List.of(
                        "clickhouse",
                        "--path=" + folder.resolve("data"),
                        "--config-file=" + folder.resolve("config.xml"),
                        "--http_port=" + arguments[2],
                        "--query=" + SERVE));
        // The engine's threads would hold up an orderly exit.
        Runtime.getRuntime().halt(0);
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
