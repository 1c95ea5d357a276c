package io.tarn.cli.client;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** Where a definition is written. The server knows no lines, but its refusals quote the field or value at fault. */
public final class Origin {
    private static final Pattern QUOTED = Pattern.compile("(?<!\\w)'([^']+)'");

    private final String file;
    private final Node name;
    private final Map<String, Node> fields = new LinkedHashMap<>();
    private final List<ScalarNode> values = new ArrayList<>();

    Origin(String file, NodeTuple entry) {
        this.file = file;
        name = entry.getKeyNode();
        collect("", entry.getValueNode());
    }

    /** The file, and the line that the refusal points to, or else the definition's first. */
    String of(String refusal) {
        List<String> quoted = QUOTED.matcher(refusal)
                .results()
                .map((MatchResult found) -> found.group(1))
                .toList();
        Node blamed = Stream.concat(
                        quoted.stream().flatMap(this::named), quoted.stream().flatMap(this::holding))
                .findFirst()
                .orElse(name);
        return "%s, line %d".formatted(file, blamed.getStartMark().getLine() + 1);
    }

    private Stream<Node> named(String path) {
        return Stream.ofNullable(fields.get(path));
    }

    /** The values that have the text as a word, and then the fields that end in it, such as a table's options. */
    private Stream<Node> holding(String text) {
        Pattern word = Pattern.compile("(?<!\\w)" + Pattern.quote(text) + "(?!\\w)");
        return Stream.concat(
                values.stream().filter(value -> word.matcher(value.getValue()).find()),
                fields.keySet().stream()
                        .filter(path -> path.endsWith("." + text))
                        .flatMap(this::named));
    }

    private void collect(String path, Node node) {
        switch (node) {
            case MappingNode mapping -> {
                for (NodeTuple entry : mapping.getValue()) {
                    String field = (path.isEmpty() ? "" : path + ".") + ((ScalarNode) entry.getKeyNode()).getValue();
                    fields.put(field, entry.getKeyNode());
                    collect(field, entry.getValueNode());
                }
            }
            case SequenceNode list -> {
                for (int index = 0; index < list.getValue().size(); index++) {
                    String item = path + "[" + index + "]";
                    fields.put(item, list.getValue().get(index));
                    collect(item, list.getValue().get(index));
                }
            }
            default -> values.add((ScalarNode) node);
        }
    }
}
