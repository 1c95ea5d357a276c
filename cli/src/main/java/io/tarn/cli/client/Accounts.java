package io.tarn.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tarn.common.problem.TarnException;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes users and login links. A password never passes through the command line. */
public final class Accounts {
    private final ApiClient api;

    public Accounts(ApiClient api) {
        this.api = api;
    }

    /** @param user null for the owner of the admin's token */
    public String loginLink(@Nullable String user) {
        return api.url()
                + api.call("POST", "/login-links", user == null ? Map.of() : Map.of("user", user))
                        .path("path")
                        .asText();
    }

    /** Holds a link only if a person sees it: output that goes elsewhere may end up in a log. */
    public String invitation() {
        return terminal() == null
                ? "`tarn login` prints a link that logs a browser in."
                : "Log in with this link, which works once, for 15 minutes:\n  " + loginLink(null);
    }

    /** Asks for the password at a terminal, else reads one line. */
    public String put(String name, @Nullable String role) throws IOException {
        Map<String, String> user = new HashMap<>(Map.of("password", readPassword()));
        if (role != null) {
            user.put("role", role);
        }
        return "The user %s has the role %s."
                .formatted(name, api.put("users", name, user).path("role").asText());
    }

    private static String readPassword() throws IOException {
        Console terminal = terminal();
        if (terminal == null) {
            return requireNonNullElse(new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "");
        }
        char[] password = terminal.readPassword("Password: ");
        if (password == null || !Arrays.equals(password, terminal.readPassword("Again: "))) {
            throw TarnException.invalid("the two passwords differ. Try again.");
        }
        return new String(password);
    }

    @SuppressWarnings("SystemConsoleNull") // Since Java 25 it is null again without a terminal.
    private static @Nullable Console terminal() {
        Console console = System.console();
        return console != null && console.isTerminal() ? console : null;
    }
}
