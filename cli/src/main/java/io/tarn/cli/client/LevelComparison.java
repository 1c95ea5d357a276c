package io.tarn.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.query.LayerEndpoints.Question;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the same questions of the raw tables, silver and gold, and sets the answers and their times side by side. */
public final class LevelComparison {
    private static final int RUNS = 3;
    private static final int ROWS_SHOWN = 5;

    /** Floating-point sums depend on the order of their terms. */
    private static final double FLOAT_TOLERANCE = 1e-9;

    private final ApiClient api;
    private final StringJoiner report = new StringJoiner("\n\n");
    private final List<Finding> findings = new ArrayList<>();

    /** @param answers by level */
    public record Finding(String layer, List<String> by, boolean same, Map<String, Answer> answers) {}

    public record Answer(ApiClient.Rows rows, double millis) {}

    /** @param layer a gold layer of dimensions and measures; null for all of those */
    public LevelComparison(ApiClient api, @Nullable String layer) {
        this.api = api;
        var layers = layer != null
                ? List.of(layer)
                : api.layers().stream()
                        .filter(each -> each.status().rollupSql() != null)
                        .map(ApiClient.Layer::name)
                        .toList();
        if (layers.isEmpty()) {
            throw TarnException.invalid(
                    "no gold layer has dimensions and measures. Define one with `tarn apply FILE`.");
        }
        for (String name : layers) {
            api.refresh(name, false);
            api.questions(name).forEach(question -> ask(name, question));
        }
    }

    public boolean agree() {
        return findings.stream().allMatch(Finding::same);
    }

    public List<Finding> findings() {
        return findings;
    }

    public String report() {
        return report.toString();
    }

    private void ask(String layer, Question question) {
        var answers = new LinkedHashMap<String, Answer>();
        var raw = fastest(question.raw());
        answers.put("raw", raw);
        if (question.silver() != null) {
            answers.put("silver", fastest(question.silver()));
        }
        answers.put("gold", fastest(question.gold()));
        boolean same = answers.values().stream().allMatch(answer -> same(answer.rows(), raw.rows()));
        findings.add(new Finding(layer, question.by(), same, answers));
        var times = new StringJoiner(", ");
        answers.forEach((level, answer) -> times.add(String.format(Locale.ROOT, "%s %.0f ms", level, answer.millis())));
        int groups = raw.rows().rows().size();
        report.add("%s %s: %s%s (%s)\n%s"
                .formatted(
                        layer,
                        question.by().isEmpty() ? "in total" : "by " + String.join(", ", question.by()),
                        same ? "same" : "DIFFERENT",
                        groups > ROWS_SHOWN ? ", the first %d of %d groups shown".formatted(ROWS_SHOWN, groups) : "",
                        times,
                        sideBySide(question.by().size(), raw.rows().columns(), answers)
                                .indent(2)
                                .stripTrailing()));
    }

    private static String sideBySide(int dimensions, List<ApiClient.Column> columns, Map<String, Answer> answers) {
        var header = new ArrayList<String>();
        columns.subList(0, dimensions).forEach(column -> header.add(column.name()));
        header.add("measure");
        header.addAll(answers.keySet());
        var texts =
                answers.values().stream().map(answer -> answer.rows().text()).toList();
        var lines = new ArrayList<List<String>>();
        for (int row = 0; row < Math.min(ROWS_SHOWN, texts.getFirst().size()); row++) {
            for (int column = dimensions; column < columns.size(); column++) {
                var line = new ArrayList<>(texts.getFirst().get(row).subList(0, dimensions));
                line.add(columns.get(column).name());
                for (List<List<String>> text : texts) {
                    line.add(row < text.size() ? text.get(row).get(column) : "-");
                }
                lines.add(line);
            }
        }
        return TextTable.of(header, lines);
    }

    private Answer fastest(String sql) {
        return Stream.generate(() -> {
                    long start = System.nanoTime();
                    return new Answer(api.sql(sql), (System.nanoTime() - start) / 1e6);
                })
                .limit(RUNS)
                .min(Comparator.comparingDouble(Answer::millis))
                .orElseThrow();
    }

    private static boolean same(ApiClient.Rows first, ApiClient.Rows second) {
        var left = first.rows().stream().flatMap(List::stream).toList();
        var right = second.rows().stream().flatMap(List::stream).toList();
        return left.size() == right.size()
                && IntStream.range(0, left.size())
                        .allMatch(cell -> same(
                                left.get(cell),
                                right.get(cell),
                                first.columns()
                                        .get(cell % first.columns().size())
                                        .type()));
    }

    private static boolean same(JsonNode left, JsonNode right, String type) {
        if (type.contains("Float") && left.isNumber() && right.isNumber()) {
            return Math.abs(left.asDouble() - right.asDouble()) <= FLOAT_TOLERANCE * Math.abs(left.asDouble());
        }
        // Silver stores an unsigned 64-bit integer as a decimal, which JSON has as text.
        return left.equals(right)
                || (left.isValueNode()
                        && left.isNull() == right.isNull()
                        && left.asText().equals(right.asText()));
    }
}
