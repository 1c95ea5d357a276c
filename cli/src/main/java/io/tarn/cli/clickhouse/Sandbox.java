package io.tarn.cli.clickhouse;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Limits, through Linux's Landlock, the files that a thread and the threads it starts can open. The embedded engine
 * needs this, since it lets every login read any file with {@code file()}.
 */
final class Sandbox {
    // These three calls have the same numbers on every processor.
    private static final long CREATE_RULESET = 444;
    private static final long ADD_RULE = 445;
    private static final long RESTRICT_SELF = 446;
    private static final long ASK_VERSION = 1;
    private static final long PATH_BENEATH = 1;
    private static final long SET_NO_NEW_PRIVILEGES = 38;
    private static final long O_PATH = 1 << 21;

    /** The first version that lets files move between folders. */
    private static final long LEAST_VERSION = 2;

    private static final long WRITE_FILE = 1 << 1;
    private static final long READ_FILE = 1 << 2;

    /** Making, removing and moving what a folder holds. */
    private static final long CHANGE_FOLDER = (1 << 14) - (1 << 4);

    private final long ruleset;

    Sandbox() {
        var handled = Arena.global().allocateFrom(JAVA_LONG, READ_FILE | WRITE_FILE | CHANGE_FOLDER);
        ruleset = checked(syscall(CREATE_RULESET, handled.address(), Long.BYTES, 0), "make a ruleset");
    }

    static boolean isAvailable() {
        return System.getProperty("os.name").equals("Linux")
                && syscall(CREATE_RULESET, 0, 0, ASK_VERSION) >= LEAST_VERSION;
    }

    void allowReading(Path path) {
        allow(path, READ_FILE);
    }

    void allowWriting(Path path) {
        allow(path, Files.isDirectory(path) ? WRITE_FILE | CHANGE_FOLDER : WRITE_FILE);
    }

    /** There is no way back. */
    void enter() {
        checked(call("prctl", 1, SET_NO_NEW_PRIVILEGES, 1), "give up privileges");
        checked(syscall(RESTRICT_SELF, ruleset, 0, 0), "enter");
        call("close", 1, ruleset);
    }

    private void allow(Path path, long rights) {
        if (!Files.exists(path)) {
            return;
        }
        try (var arena = Arena.ofConfined()) {
            long file =
                    checked(call("open", 2, arena.allocateFrom(path.toString()).address(), O_PATH), "open " + path);
            var rule = arena.allocate(JAVA_LONG, 2);
            rule.set(JAVA_LONG, 0, rights);
            rule.set(JAVA_INT, Long.BYTES, (int) file);
            checked(syscall(ADD_RULE, ruleset, PATH_BENEATH, rule.address()), "allow " + path);
            call("close", 1, file);
        }
    }

    private static long syscall(long number, long first, long second, long third) {
        return call("syscall", 1, number, first, second, third);
    }

    /** Calls a C function of up to five integers or pointers, of which the first {@code fixed} are not variadic. */
    private static int call(String function, int fixed, long... arguments) {
        var five = Arrays.copyOf(arguments, 5);
        var linker = Linker.nativeLinker();
        MethodHandle handle = linker.downcallHandle(
                linker.defaultLookup().findOrThrow(function),
                FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                Linker.Option.firstVariadicArg(fixed));
        try {
            return (int) handle.invokeExact(five[0], five[1], five[2], five[3], five[4]);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static long checked(long result, String step) {
        if (result < 0) {
            throw new IllegalStateException("the sandbox cannot " + step);
        }
        return result;
    }
}
