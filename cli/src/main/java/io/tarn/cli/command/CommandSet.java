package io.tarn.cli.command;

import static java.util.Objects.requireNonNullElse;

import io.tarn.cli.serve.Environment;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Finds and runs a command. Each is a static method of one of the groups. */
public final class CommandSet {
    private static final int HELP_WIDTH = 100;
    private static final List<Group> GROUPS = List.of(
            new Group("Run", ServerCommands.class),
            new Group("Define", DefinitionCommands.class),
            new Group("Remove", RemovalCommands.class),
            new Group("Steer", SteeringCommands.class),
            new Group("Watch", WatchingCommands.class),
            new Group("Query", QueryCommands.class),
            new Group("Look at sources", SourceCommands.class),
            new Group("Tend the lake", TableCommands.class),
            new Group("Give access", AccessCommands.class),
            new Group("Back up", HomeCommands.class),
            new Group("Script", ShellCommands.class));

    private record Group(String title, Class<?> type) {
        Stream<Method> commands() {
            return CommandLine.getCommandMethods(type, null).stream();
        }
    }

    private CommandSet() {}

    /** @return the exit status */
    public static int run(Environment environment, String... given) {
        List<String> arguments = new ArrayList<>(List.of(given));
        if (arguments.size() > 1 && arguments.getFirst().equals("--json")) {
            Collections.swap(arguments, 0, 1);
        }
        if (arguments.isEmpty() || arguments.getFirst().equals("help")) {
            arguments = Stream.concat(arguments.stream().skip(1), Stream.of("--help"))
                    .toList();
        }
        String wanted = arguments.getFirst();
        // Describing all commands to picocli would take longer than running one.
        CommandLine commandLine = methods()
                .filter(method -> name(method).equals(wanted))
                .findFirst()
                .map(method -> of(Stream.of(method), environment))
                .orElseGet(() -> all(environment));
        return commandLine.execute(arguments.toArray(String[]::new));
    }

    static CommandLine all(Environment environment) {
        return of(methods(), environment);
    }

    private static CommandLine of(Stream<Method> commands, Environment environment) {
        CommandLine.IFactory factory = new CommandLine.IFactory() {
            @Override
            public <K> K create(Class<K> type) throws Exception {
                return type == Client.class
                        ? type.cast(new Client(environment))
                        : CommandLine.defaultFactory().create(type);
            }
        };
        CommandLine tarn = withHelp(new CommandLine(root()));
        tarn.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, CommandSet::byGroup);
        commands.forEach(method -> {
            CommandLine command = withHelp(new CommandLine(method, factory));
            command.getCommandSpec()
                    .usageMessage()
                    .footerHeading("%nExamples:%n")
                    .sortOptions(false);
            // SQL may start with a comment.
            tarn.addSubcommand(
                    command.setUnmatchedOptionsArePositionalParams(name(method).equals("sql")));
        });
        return tarn.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(HELP_WIDTH)
                .setUsageHelpLongOptionsMaxWidth(26)
                .setParameterExceptionHandler((misuse, _) -> Complaints.explain(misuse))
                .setExecutionExceptionHandler((failure, _, parsed) -> Complaints.report(failure, parsed));
    }

    private static CommandSpec root() {
        String version = requireNonNullElse(CommandSet.class.getPackage().getImplementationVersion(), "(not packaged)");
        CommandSpec root = CommandSpec.create()
                .name("tarn")
                .version("Tarn " + version)
                .addOption(OptionSpec.builder("-V", "--version")
                        .versionHelp(true)
                        .description("Shows the version.")
                        .build());
        root.usageMessage()
                .description("Keeps an exact, seconds-fresh copy of MySQL in Apache Iceberg.")
                .commandListHeading("")
                .footerHeading("%nExamples:%n")
                .footer(
                        "  tarn demo",
                        "  tarn replicate mysql://tarn@db.example.com/shop",
                        "  tarn sql --help",
                        "",
                        "Exit status: 0 for success, 1 if a check finds a difference or a fault, 2 for any failure.",
                        "In a checkout, `./tarn test` runs all checks, and `./tarn package` makes the archive.");
        return root;
    }

    private static CommandLine withHelp(CommandLine command) {
        command.getCommandSpec()
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Shows this help.")
                        .build());
        return command;
    }

    private static String byGroup(Help help) {
        StringBuilder text = new StringBuilder();
        for (Group group : GROUPS) {
            Help.TextTable table = Help.TextTable.forColumns(
                    help.colorScheme(),
                    new Help.Column(18, 2, Help.Column.Overflow.SPAN),
                    new Help.Column(HELP_WIDTH - 18, 0, Help.Column.Overflow.WRAP));
            group.commands()
                    .forEach(method -> table.addRowValues(
                            name(method), method.getAnnotation(Command.class).description()[0]));
            text.append('\n').append(group.title()).append(":\n").append(table);
        }
        return text.toString();
    }

    private static Stream<Method> methods() {
        return GROUPS.stream().flatMap(Group::commands);
    }

    private static String name(Method command) {
        return command.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }
}
