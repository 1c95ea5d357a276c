package io.tarn.cli;

import io.tarn.cli.command.CommandSet;
import io.tarn.cli.serve.Environment;

/** The {@code tarn} command. */
public final class Tarn {
    private Tarn() {}

    public static void main(String[] arguments) {
        System.exit(CommandSet.run(new Environment(System.getenv()), arguments));
    }
}
