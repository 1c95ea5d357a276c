package io.tarn.cli.client;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Reads the YAML that {@code tarn apply} takes. Values stay text, so a password {@code 007} or a table {@code no} arrives
 * as written, and the server converts what it needs. Variables are filled in after parsing, so they cannot break the YAML.
 */
public final class DefinitionFile {
    public static final List<String> KINDS = List.of("connections", "jobs", "layers", "loads", "alerts");
    private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{(\\w+)}");

    private final String file;
    private final Map<String, String> variables;
    private final Map<String, Node> unset = new LinkedHashMap<>();

    public record Definition(String kind, String name, JsonNode body, Origin origin) {
        public String path() {
            return kind + "/" + name;
        }

        public void applyTo(ApiClient api) {
            try {
                api.put(kind, name, body);
            } catch (TarnException refused) {
                throw located(refused);
            }
        }

        /** The server's refusal, with the line that it is about. */
        TarnException located(TarnException refused) {
            return refused.code() == ErrorCode.UNAVAILABLE || refused.code() == ErrorCode.UNAUTHORIZED
                    ? refused
                    : new TarnException(
                            refused.code(),
                            "%s: %s: %s".formatted(origin.of(refused.detail()), path(), refused.detail()));
        }
    }

    private DefinitionFile(String file, Map<String, String> variables) {
        this.file = file;
        this.variables = variables;
    }

    /** The definitions, each after those it can depend on. */
    public static List<Definition> read(String file, InputStream yaml, Map<String, String> variables) {
        return new DefinitionFile(file, variables).read(yaml);
    }

    /** The text as a file must have it, so that nothing in it is taken for a variable. */
    static String escaped(String text) {
        return text.replaceAll("\\$\\{\\w+}", "\\$$0");
    }

    private List<Definition> read(InputStream yaml) {
        List<Definition> definitions = new ArrayList<>();
        entries(parse(yaml)).forEach((kind, section) -> {
            if (!KINDS.contains(kind)) {
                throw invalid(
                        section.getKeyNode(),
                        "the section '%s' is not supported. Use only %s.".formatted(kind, String.join(", ", KINDS)));
            }
            entries(section.getValueNode())
                    .forEach((name, entry) -> definitions.add(
                            new Definition(kind, name, object(entry.getValueNode()), new Origin(file, entry))));
        });
        if (!unset.isEmpty()) {
            throw invalid(
                    unset.values().iterator().next(),
                    "these variables are not set: %s. Export them and run this again."
                            .formatted(String.join(", ", unset.keySet())));
        }
        if (definitions.isEmpty()) {
            throw TarnException.invalid(file + " defines nothing. Add connections, jobs, layers, loads or alerts.");
        }
        definitions.sort(Comparator.comparingInt(definition -> KINDS.indexOf(definition.kind())));
        return definitions;
    }

    private @Nullable Node parse(InputStream yaml) {
        LoaderOptions options = new LoaderOptions();
        options.setMergeOnCompose(true);
        try {
            return new Yaml(options).compose(new UnicodeReader(yaml));
        } catch (MarkedYAMLException e) {
            // The exception's own message quotes the line, which may hold a password.
            String problem = e.getProblem()
                    .replaceFirst("(undefined alias) .*", "$1: a value that starts with '*' needs quotes");
            String context = e.getContextMark() == null
                    ? ""
                    : " (%s from line %d)"
                            .formatted(e.getContext(), e.getContextMark().getLine() + 1);
            throw invalid(e.getProblemMark().getLine(), problem + context + ".");
        } catch (YAMLException e) {
            throw TarnException.invalid(
                    e.getCause() instanceof CharacterCodingException
                            ? file + " is not UTF-8. Save it in that encoding."
                            : file + " is not valid YAML: " + e.getMessage());
        }
    }

    private Map<String, NodeTuple> entries(@Nullable Node node) {
        if (node == null || node.getTag().equals(Tag.NULL)) {
            return Map.of();
        }
        if (!(node instanceof MappingNode mapping)) {
            throw invalid(node, "expected entries of the form 'name: value'.");
        }
        Map<String, NodeTuple> entries = new LinkedHashMap<>();
        for (NodeTuple entry : mapping.getValue()) {
            if (!(entry.getKeyNode() instanceof ScalarNode key)) {
                throw invalid(entry.getKeyNode(), "a name must be plain text.");
            }
            if (entries.put(filledIn(key), entry) != null) {
                throw invalid(key, "'%s' appears twice. Remove one.".formatted(key.getValue()));
            }
        }
        return entries;
    }

    private ObjectNode object(Node node) {
        ObjectNode object = JsonNodeFactory.instance.objectNode();
        entries(node).forEach((name, entry) -> object.set(name, json(entry.getValueNode())));
        return object;
    }

    private JsonNode json(Node node) {
        if (node.isTwoStepsConstruction()) {
            throw invalid(node, "this value contains itself. Remove the alias.");
        }
        return switch (node) {
            case ScalarNode scalar when scalar.getTag().equals(Tag.NULL) -> JsonNodeFactory.instance.nullNode();
            case ScalarNode scalar -> JsonNodeFactory.instance.textNode(filledIn(scalar));
            case SequenceNode list ->
                JsonNodeFactory.instance
                        .arrayNode()
                        .addAll(list.getValue().stream().map(this::json).toList());
            default -> object(node);
        };
    }

    private String filledIn(ScalarNode scalar) {
        if (!scalar.getTag().startsWith(Tag.PREFIX)) {
            throw invalid(scalar, "a value that starts with '!' needs quotes.");
        }
        return VARIABLE.matcher(scalar.getValue()).replaceAll(match -> {
            boolean escaped = !match.group(1).isEmpty();
            String value = escaped ? match.group().substring(1) : variables.get(match.group(2));
            if (value == null) {
                unset.putIfAbsent(match.group(2), scalar);
            }
            return Matcher.quoteReplacement(requireNonNullElse(value, ""));
        });
    }

    private TarnException invalid(Node node, String problem) {
        return invalid(node.getStartMark().getLine(), problem);
    }

    private TarnException invalid(int lineFromZero, String problem) {
        return TarnException.invalid("%s, line %d: %s".formatted(file, lineFromZero + 1, problem));
    }
}
