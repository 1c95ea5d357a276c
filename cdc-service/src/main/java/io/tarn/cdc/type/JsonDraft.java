package io.tarn.cdc.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tarn.cdc.type.JsonStep.Element;
import io.tarn.cdc.type.JsonStep.Member;
import io.tarn.common.batch.BytesVector;
import io.tarn.common.json.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value under edit. It is split into its parts only where a path leads, and the rest stays the text that MySQL
 * printed, since no parser would give its numbers back digit for digit.
 */
final class JsonDraft {
    /** MySQL orders the members of an object by the length of their keys, then by their bytes. */
    private static final Comparator<byte[]> KEY_ORDER =
            Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

    private String text;
    private @Nullable List<JsonDraft> elements;
    private @Nullable SortedMap<byte[], JsonDraft> members;

    JsonDraft(String text) {
        this.text = text;
    }

    static UndecodableException misfit() {
        return new UndecodableException("a partial JSON update does not fit the document it edits");
    }

    JsonDraft at(List<JsonStep> path) {
        var found = this;
        for (var step : path) {
            found = found.child(step);
        }
        return found;
    }

    void replace(String value) {
        text = value;
        elements = null;
        members = null;
    }

    void insert(JsonStep step, String value) {
        switch (step) {
            case Member(var key) -> members().put(key.getBytes(UTF_8), new JsonDraft(value));
            case Element element -> {
                int size = elements().size();
                elements().add(Math.clamp(element.indexIn(size), 0, size), new JsonDraft(value));
            }
        }
    }

    void remove(JsonStep step) {
        switch (step) {
            case Member(var key) -> {
                if (members().remove(key.getBytes(UTF_8)) == null) {
                    throw misfit();
                }
            }
            case Element element -> elements().remove(existingIndex(element));
        }
    }

    /** A value that is no array counts as an array of itself. */
    private JsonDraft child(JsonStep step) {
        var child = switch (step) {
            case Member(var key) -> members().get(key.getBytes(UTF_8));
            case Element element when !text.startsWith("[") -> element.offset() == 0 ? this : null;
            case Element element -> elements().get(existingIndex(element));
        };
        if (child == null) {
            throw misfit();
        }
        return child;
    }

    private int existingIndex(Element element) {
        long index = element.indexIn(elements().size());
        if (index < 0 || index >= elements().size()) {
            throw misfit();
        }
        return (int) index;
    }

    private List<JsonDraft> elements() {
        if (elements == null) {
            elements = new ArrayList<>(parts("[").stream().map(JsonDraft::new).toList());
        }
        return elements;
    }

    private SortedMap<byte[], JsonDraft> members() {
        if (members == null) {
            var parts = parts("{");
            members = new TreeMap<>(KEY_ORDER);
            for (int index = 0; index + 1 < parts.size(); index += 2) {
                var key = Json.read(parts.get(index), String.class);
                members.put(key.getBytes(UTF_8), new JsonDraft(parts.get(index + 1)));
            }
        }
        return members;
    }

    /** The text between this container's own commas and colons. */
    private List<String> parts(String opening) {
        if (!text.startsWith(opening)) {
            throw misfit();
        }
        var parts = new ArrayList<String>();
        int end = text.length() - 1;
        int start = 1;
        int depth = 0;
        boolean quoted = false;
        for (int at = start; at < end; at++) {
            char next = text.charAt(at);
            if (next == '\\') {
                at++;
            } else if (next == '"' || quoted) {
                quoted ^= next == '"';
            } else if (next == '[' || next == '{') {
                depth++;
            } else if (next == ']' || next == '}') {
                depth--;
            } else if (depth == 0 && (next == ',' || next == ':')) {
                parts.add(text.substring(start, at).strip());
                start = at + 1;
            }
        }
        if (start < end) {
            parts.add(text.substring(start, end).strip());
        }
        return parts;
    }

    void print(BytesVector out) {
        var printer = new JsonPrinter(out);
        var separator = "";
        if (members != null) {
            printer.plain("{");
            for (var member : members.entrySet()) {
                printer.plain(separator);
                printer.string(member.getKey(), 0, member.getKey().length);
                printer.plain(": ");
                member.getValue().print(out);
                separator = ", ";
            }
            printer.plain("}");
        } else if (elements != null) {
            printer.plain("[");
            for (var element : elements) {
                printer.plain(separator);
                element.print(out);
                separator = ", ";
            }
            printer.plain("]");
        } else {
            var bytes = text.getBytes(UTF_8);
            out.extend(bytes, 0, bytes.length);
        }
    }
}
