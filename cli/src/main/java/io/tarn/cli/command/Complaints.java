package io.tarn.cli.command;

import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.Map;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Tells of a command that was misused or failed, and gives its exit status. */
final class Complaints {
    private static final int FAILED = 2;
    private static final Pattern LISTING_CALL = Pattern.compile("GET /api/v1/([\\w-]+) lists them");

    private Complaints() {}

    static int explain(ParameterException misuse) {
        CommandLine command = misuse.getCommandLine();
        System.err.println(
                "tarn: " + String.valueOf(misuse.getMessage()).replaceAll("(://[^:/\\s]*:)\\S*@", "$1********@"));
        UnmatchedArgumentException.printSuggestions(misuse, System.err);
        System.err.printf(
                "`%s --help` shows how to use it.%n", command.getCommandSpec().qualifiedName());
        return FAILED;
    }

    static int report(Exception failure, ParseResult parsed) {
        TarnException known = TarnException.from(failure);
        boolean json = parsed.hasSubcommand() && parsed.subcommand().hasMatchedOption("--json");
        System.err.println(
                json
                        ? Json.write(Map.of("code", known.code().name(), "detail", known.detail()))
                        : "tarn: "
                                + LISTING_CALL
                                        .matcher(String.valueOf(known.getMessage()))
                                        .replaceAll("`tarn list $1` shows them"));
        if (known.code() == ErrorCode.INTERNAL && known.getCause() != null) {
            LoggerFactory.getLogger(Complaints.class).error("Unexpected failure", failure);
        }
        return FAILED;
    }
}
