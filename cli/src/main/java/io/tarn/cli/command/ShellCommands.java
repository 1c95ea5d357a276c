package io.tarn.cli.command;

import com.fasterxml.jackson.databind.util.RawValue;
import io.tarn.cli.client.Terminal;
import io.tarn.cli.serve.Environment;
import io.tarn.common.problem.TarnException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** For scripts and shells. */
final class ShellCommands {
    private ShellCommands() {}

    @Command(
            description = "Makes any call of the API, and prints its reply. The page /api/docs lists the calls.",
            footer = {"  tarn api GET /me", "  tarn api POST /connections/sales/databases '{\"name\": \"hot\"}'"})
    static void api(
            @Mixin Client client,
            @Parameters(paramLabel = "METHOD") Method method,
            @Parameters(paramLabel = "PATH", description = "Below /api/v1.") String path,
            @Parameters(paramLabel = "JSON", arity = "0..1", description = "The body. - reads standard input.")
                    @Nullable
                    String body) {
        if (!path.matches("/([\\w.~!$&'()*+,;=:@/?-]|%\\p{XDigit}{2})*")) {
            throw TarnException.invalid(
                    "'%s' is not a path. Write one like /jobs, and percent-encode symbols.".formatted(path));
        }
        if (method == Method.GET && body != null) {
            throw TarnException.invalid("GET takes no body. Leave it out.");
        }
        client.api()
                .download(
                        method.name(),
                        path.replaceFirst("^/api/v1/", "/"),
                        body == null ? null : new RawValue(Input.text(body)),
                        Output.standard());
        if (Terminal.isPresent()) {
            System.out.println();
        }
    }

    @Command(
            description = "Prints a script that completes commands and options in bash and zsh.",
            footer = "  source <(tarn completion)")
    static void completion(
            @Parameters(paramLabel = "SHELL", arity = "0..1", description = "bash or zsh: one script serves both.")
                    @Nullable
                    Shell shell) {
        System.out.println(AutoComplete.bash("tarn", CommandSet.all(new Environment(Map.of()))));
    }

    enum Method {
        GET,
        PUT,
        POST,
        DELETE
    }

    enum Shell {
        BASH,
        ZSH
    }
}
