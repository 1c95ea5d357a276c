package io.tarn.cli.command;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.cli.client.ApiClient;
import io.tarn.cli.client.JsonText;
import java.util.StringJoiner;
import java.util.function.Function;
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

    void print(Client client, String path) {
        print(client, path, JsonText::of);
    }

    void print(Client client, String path, Function<JsonNode, String> text) {
        ApiClient.Page found = client.api().page(withQuery(path));
        client.print(found.entries(), () -> text.apply(found.entries()));
        if (found.moreFollow()) {
            System.err.printf("More follow: add --page %d, or a larger --limit.%n", requireNonNullElse(page, 1) + 1);
        }
    }

    private String withQuery(String path) {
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
