package io.tarn.cdc.type;

import io.tarn.common.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** One step of a path into a JSON document. */
sealed interface JsonStep {
    Pattern STEP = Pattern.compile("\\.(\"(?:[^\"\\\\]++|\\\\.)*+\")|\\.([^.\\[\"]++)|\\[(last)?-?(\\d{0,10})]");

    record Member(String key) implements JsonStep {}

    record Element(long offset, boolean fromEnd) implements JsonStep {
        long indexIn(int size) {
            return fromEnd ? size - 1L - offset : offset;
        }
    }

    /** Reads a path as the server prints it, such as {@code $.tags[last-1]."odd key"}. */
    static List<JsonStep> parsePath(String path) {
        var steps = new ArrayList<JsonStep>();
        var step = STEP.matcher(path);
        for (int at = 1; at < path.length(); at = step.end()) {
            if (!step.region(at, path.length()).lookingAt()) {
                throw JsonDraft.misfit();
            }
            if (step.group(1) != null) {
                steps.add(new Member(Json.read(step.group(1), String.class)));
            } else if (step.group(2) != null) {
                steps.add(new Member(step.group(2)));
            } else {
                steps.add(new Element(Long.parseLong("0" + step.group(4)), step.group(3) != null));
            }
        }
        return steps;
    }
}
