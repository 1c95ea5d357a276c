package io.tarn.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.TarnException;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Optional;

/** Questions to the person who runs a command. A password never passes through the command line. */
public final class Terminal {
    private Terminal() {}

    public static boolean isPresent() {
        return console().isPresent();
    }

    /** The {@code tarn} command as the person called it, fit to be pasted into a shell. */
    public static String command() {
        return quoted(System.getProperty("tarn.command", "tarn"));
    }

    /** A path as one word of a shell. */
    public static String quoted(String path) {
        return path.matches("[\\w./-]+") ? path : "'" + path.replace("'", "'\\''") + "'";
    }

    /** Fails unless the person answers yes. */
    public static void confirm(String question) {
        String answer = console()
                .orElseThrow(() ->
                        TarnException.invalid("nothing was changed, since there is no terminal to ask at. Add --yes."))
                .readLine("%s [y/N] ", question);
        if (answer == null || !answer.strip().matches("(?i)y|yes")) {
            throw TarnException.invalid("nothing was changed, since the answer was not yes.");
        }
    }

    /** Empty without a terminal. */
    public static Optional<String> password(String prompt) {
        return console().map(console -> console.readPassword("%s: ", prompt)).map(String::new);
    }

    /** Asks twice at a terminal, else reads one line. */
    public static String newPassword() throws IOException {
        if (!isPresent()) {
            return requireNonNullElse(new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "");
        }
        return password("Password")
                .filter(first -> password("Again").equals(Optional.of(first)))
                .orElseThrow(() -> TarnException.invalid("the two passwords differ. Try again."));
    }

    private static Optional<Console> console() {
        return Optional.ofNullable(System.console()).filter(Console::isTerminal);
    }
}
