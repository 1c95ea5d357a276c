package io.tarn.cli.command;

import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that prints a list. */
final class Paging {
    @Option(names = "--limit", paramLabel = "N", description = "Entries to a page.")
    @Nullable
    Integer limit;

    @Option(names = "--page", paramLabel = "N", description = "Which page, from 1.")
    @Nullable
    Integer page;

    String of(String path) {
        StringJoiner query = new StringJoiner("&", path.contains("?") ? "&" : "?", "").setEmptyValue("");
        if (limit != null) {
            query.add("limit=" + limit);
        }
        if (page != null) {
            query.add("page=" + page);
        }
        return path + query;
    }
}
