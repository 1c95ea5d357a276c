package io.tarn.common.definition;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a PUT would do.
 *
 * @param before the stored definition
 * @param after with its defaults filled in
 * @param changedSecrets the fields that differ although both show the mask
 * @param refusal why the PUT would fail as things stand
 */
public record Plan(
        Action action,
        @Nullable JsonNode before,
        JsonNode after,
        List<String> changedSecrets,
        @Nullable Refusal refusal) {
    public enum Action {
        CREATE,
        UPDATE,
        NONE
    }

    /** As in a problem document. */
    public record Refusal(String code, String detail) {}
}
