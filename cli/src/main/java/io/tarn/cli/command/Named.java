package io.tarn.cli.command;

import io.tarn.cli.client.Target;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Parameters;

/** The resource that a command is about. */
final class Named {
    @Parameters(
            paramLabel = "[KIND/]NAME",
            hideParamSyntax = true,
            arity = "1..2",
            description = "Such as shop, jobs/shop or job shop.")
    List<String> words = new ArrayList<>();

    Target among(Client client, List<String> kinds) {
        return Target.first(client.api(), words, kinds);
    }
}
