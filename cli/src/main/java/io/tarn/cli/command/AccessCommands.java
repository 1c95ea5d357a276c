package io.tarn.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.Accounts;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.Terminal;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Say who may use Tarn. */
final class AccessCommands {
    private AccessCommands() {}

    @Command(
            description = "Prints a link that logs a browser in once, within 15 minutes.",
            footer = {"  tarn login", "  tarn login ada"})
    static void login(
            @Mixin Client client,
            @Parameters(paramLabel = "USER", arity = "0..1", description = "Default: the token's owner.") @Nullable
                    String user) {
        String link = new Accounts(client.api()).loginLink(user);
        client.print(Map.of("url", link), () -> link);
    }

    @Command(
            description = "Makes a user, or sets one's password. It asks for the password, or reads it from its input.",
            footer = "  tarn user ada --role admin")
    static void user(
            @Mixin Client client,
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--role", paramLabel = "ROLE", description = "admin or viewer. A new user is a viewer.")
                    @Nullable
                    String role)
            throws IOException {
        JsonNode user = client.api().put("users", name, new User(Terminal.newPassword(), role));
        client.print(
                user,
                () -> "The user %s has the role %s."
                        .formatted(name, user.path("role").asText()));
    }

    @Command(
            description = "Makes a token for the API, and prints it this once.",
            footer = "  tarn token ci --role admin --expires-in 90d")
    static void token(
            @Mixin Client client,
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--role", paramLabel = "ROLE", description = "admin or viewer, the default.") @Nullable
                    String role,
            @Option(names = "--expires-in", paramLabel = "TIME", description = "Default: never.") @Nullable
                    String expiresIn) {
        JsonNode token = client.api().call("POST", "/tokens", new Token(name, role, expiresIn));
        client.print(token, () -> token.path("token").asText());
    }

    @Command(
            name = "catalog-client",
            description = "Makes a login of the Iceberg catalog or sets its rights. A new secret is printed once.",
            footer = {"  tarn catalog-client spark --read '*' --write scratch", "  tarn catalog-client spark --rotate"})
    static void catalogClient(
            @Mixin Client client,
            @Parameters(paramLabel = "NAME") String name,
            @Option(names = "--read", paramLabel = "NAMESPACE", split = ",") @Nullable List<String> read,
            @Option(names = "--write", paramLabel = "NAMESPACE", split = ",") @Nullable List<String> write,
            @Option(names = "--rotate", description = "Replaces its secret.") boolean rotate) {
        if (rotate == (read != null || write != null)) {
            throw TarnException.invalid(
                    "a catalog client needs either rights or --rotate. Give --read or --write, or else --rotate.");
        }
        client.print(
                rotate
                        ? client.post(ApiClient.path("catalog-clients", name) + "/rotate")
                        : client.api().put("catalog-clients", name, new Rights(read, write)));
    }

    @Command(
            name = "rotate-key",
            description = "Encrypts all stored secrets again, with a new key.",
            footer = "  tarn rotate-key")
    static void rotateKey(@Mixin Client client) {
        JsonNode rotation = client.post("/secret-key/rotate");
        client.print(rotation, () -> "Secrets encrypted again: " + rotation.path("secrets"));
    }

    private record User(String password, @Nullable String role) {}

    private record Token(
            String name, @Nullable String role, @Nullable String expiresIn) {}

    private record Rights(
            @Nullable List<String> read, @Nullable List<String> write) {}
}
