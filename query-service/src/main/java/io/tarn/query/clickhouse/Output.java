package io.tarn.query.clickhouse;

import java.util.HashMap;
import java.util.Map;

/** Settings for how ClickHouse writes values. */
public final class Output {
    /** JSON in which every value keeps its digits. */
    public static final Map<String, String> JSON = Map.of(
            "output_format_json_quote_64bit_integers", "0",
            "output_format_json_quote_decimals", "1",
            "output_format_json_quote_denormals", "1",
            "output_format_json_escape_forward_slashes", "0");

    /** For the results of users' queries. */
    public static final Map<String, String> RESULTS =
            with(JSON, Map.of("output_format_decimal_trailing_zeros", "1", "format_csv_null_representation", ""));

    /** For rows that become part of a JSON reply. */
    public static final Map<String, String> VALID_TEXT = Map.of("output_format_json_validate_utf8", "1");

    private Output() {}

    private static Map<String, String> with(Map<String, String> settings, Map<String, String> more) {
        var all = new HashMap<>(settings);
        all.putAll(more);
        return Map.copyOf(all);
    }
}
