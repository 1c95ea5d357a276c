package io.tarn.common.batch;

import com.fasterxml.jackson.core.type.TypeReference;
import io.tarn.common.json.Json;
import java.util.Map;

/** The column that keeps, as a JSON object, the text of values that their own column cannot hold. */
public final class Unmapped {
    public static final String COLUMN = "_tarn_unmapped";

    private static final TypeReference<Map<String, String>> TEXT_BY_COLUMN = new TypeReference<>() {};

    private Unmapped() {}

    static Map<String, String> parse(String json) {
        return Json.read(json, TEXT_BY_COLUMN);
    }

    static String format(Map<String, String> textByColumn) {
        return Json.write(textByColumn);
    }
}
