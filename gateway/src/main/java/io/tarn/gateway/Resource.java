package io.tarn.gateway;

import com.fasterxml.jackson.databind.JsonNode;
import io.tarn.common.definition.Plan;
import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;
import io.tarn.common.state.KeptSecrets;
import io.tarn.gateway.openapi.Parameter;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What connections, jobs, layers, loads and alerts have in common. */
final class Resource {
    static final Parameter PURGE = Parameter.flag("purge", "Also removes its data, which GET .../data lists.");
    static final String PLAN = "Checks a definition as a PUT would, and tells what that would change. Changes nothing.";
    static final String DATA = "Lists what a purge or a reset would remove.";
    static final String RESET = "Removes its data, and starts it afresh unless it is paused.";

    private Resource() {}

    static TarnException missing(Definitions.Kind<?> kind, String name) {
        return new TarnException(
                ErrorCode.NOT_FOUND,
                "there is no %s '%s'. GET /api/v1/%ss lists them.".formatted(kind.name(), name, kind.name()));
    }

    /** What is deleted meanwhile has no status to answer with. */
    static <S> Future<Optional<S>> unlessDeleted(Future<S> status) {
        return status.map(Optional::of)
                .recover(failure -> TarnException.from(failure).code() == ErrorCode.NOT_FOUND
                        ? Future.succeededFuture(Optional.empty())
                        : Future.failedFuture(failure));
    }

    /** The order of a map counts, since it may be that of columns. */
    static <T> boolean isStored(Optional<Definitions.Stored<T>> stored, T spec) {
        return stored.filter(found ->
                        found.spec().equals(spec) && Json.write(found.spec()).equals(Json.write(spec)))
                .isPresent();
    }

    /** @param check is run if the definition is new or differs */
    static <T> Plan plan(Optional<Definitions.Stored<T>> stored, T spec, Runnable check) {
        JsonNode before = stored.map(found -> Json.MAPPER.<JsonNode>valueToTree(found.spec()))
                .orElse(null);
        JsonNode after = Json.MAPPER.valueToTree(spec);
        if (isStored(stored, spec)) {
            return new Plan(Plan.Action.NONE, before, after, List.of(), null);
        }
        return new Plan(
                stored.isEmpty() ? Plan.Action.CREATE : Plan.Action.UPDATE,
                before,
                after,
                stored.map(found -> KeptSecrets.differing(found.spec(), spec)).orElse(List.of()),
                refusal(check));
    }

    /** Stops a job, layer or load. It stays paused if what follows fails, so that it never runs on half of its data. */
    static void halt(
            Definitions definitions, Definitions.Kind<?> kind, String name, boolean paused, Runnable reconcile) {
        if (!paused) {
            definitions.pause(kind, name);
        }
        reconcile.run();
    }

    private static Plan.@Nullable Refusal refusal(Runnable check) {
        try {
            check.run();
            return null;
        } catch (TarnException refused) {
            if (refused.code() == ErrorCode.INTERNAL) {
                throw refused;
            }
            return new Plan.Refusal(refused.code().name(), refused.detail());
        }
    }
}
