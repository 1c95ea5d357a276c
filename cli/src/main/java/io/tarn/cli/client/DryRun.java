package io.tarn.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.tarn.common.definition.Plan;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** What applying a file would change. */
public final class DryRun {
    private static final int CONTEXT_LINES = 3;
    /** Refusals that may be over once the earlier definitions are applied. */
    private static final Set<ErrorCode> MISSING_INPUT = Set.of(
            ErrorCode.UNKNOWN_CONNECTION,
            ErrorCode.UNKNOWN_DATABASE,
            ErrorCode.UNKNOWN_TABLE,
            ErrorCode.UNKNOWN_COLUMN);

    private final List<Step> steps = new ArrayList<>();

    public record Step(String kind, String name, Plan plan) {}

    /** Fails on the first definition that the server would refuse. */
    public DryRun(ApiClient api, List<DefinitionFile.Definition> definitions) {
        for (DefinitionFile.Definition definition : definitions) {
            try {
                String path = ApiClient.path(definition.kind(), definition.name());
                Plan plan = ApiClient.as(Plan.class, api.call("POST", path + "/plan", definition.body()));
                Plan.Refusal refusal = plan.refusal();
                if (refusal != null) {
                    ErrorCode code = Transport.code(refusal.code());
                    if (!MISSING_INPUT.contains(code) || !buildsOnAChange(definition)) {
                        throw new TarnException(code, refusal.detail());
                    }
                }
                steps.add(new Step(definition.kind(), definition.name(), plan));
            } catch (TarnException refused) {
                throw definition.located(refused);
            }
        }
    }

    public List<Step> steps() {
        return steps;
    }

    public String report() {
        StringJoiner text = new StringJoiner("\n");
        steps.forEach(step -> describe(step, text));
        return text.add("%d to create, %d to update, %d unchanged. Nothing was applied."
                        .formatted(count(Plan.Action.CREATE), count(Plan.Action.UPDATE), count(Plan.Action.NONE)))
                .toString();
    }

    public boolean changesNothing() {
        return count(Plan.Action.NONE) == steps.size();
    }

    /** A job needs only its connections. What a layer or load reads is in its SQL, so any change may matter. */
    private boolean buildsOnAChange(DefinitionFile.Definition definition) {
        List<String> connections = List.of(
                definition.body().path("source").asText(),
                definition.body().path("destination").asText());
        return steps.stream()
                .filter(step -> step.plan().action() != Plan.Action.NONE)
                .anyMatch(step -> !definition.kind().equals("jobs")
                        || (step.kind().equals("connections") && connections.contains(step.name())));
    }

    private long count(Plan.Action action) {
        return steps.stream().filter(step -> step.plan().action() == action).count();
    }

    private static void describe(Step step, StringJoiner text) {
        Plan plan = step.plan();
        String verb = switch (plan.action()) {
            case CREATE -> "Would create ";
            case UPDATE -> "Would update ";
            case NONE -> "Unchanged ";
        };
        text.add(verb + step.kind() + "/" + step.name());
        List<String> before = plan.before() == null || plan.before().isNull() ? List.of() : lines(plan.before());
        UnifiedDiffUtils.generateUnifiedDiff("", "", before, DiffUtils.diff(before, lines(plan.after())), CONTEXT_LINES)
                .stream()
                .skip(3)
                .forEach(line ->
                        text.add("  " + (line.startsWith("@@") ? "..." : line.charAt(0) + " " + line.substring(1))));
        plan.changedSecrets().forEach(field -> text.add("  ~ " + field + " changes"));
        if (plan.refusal() != null) {
            text.add("  ! Not fully checked, since it needs the changes above: "
                    + plan.refusal().detail());
        }
    }

    private static List<String> lines(JsonNode definition) {
        return JsonText.yaml(definition).lines().toList();
    }
}
