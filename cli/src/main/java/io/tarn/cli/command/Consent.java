package io.tarn.cli.command;

import io.tarn.cli.client.Terminal;
import picocli.CommandLine.Option;

/** The option of a command that removes data. */
final class Consent {
    @Option(
            names = {"-y", "--yes"},
            description = "Does not ask first.")
    boolean given;

    void require(String question) {
        if (!given) {
            Terminal.confirm(question);
        }
    }
}
