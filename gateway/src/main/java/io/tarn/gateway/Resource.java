package io.tarn.gateway;

import io.tarn.common.json.Json;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;

/** What GET and PUT answer for a connection, job or layer. */
record Resource(String name, Object definition, Object status) {
    Resource {
        // In a field of type Object, Jackson would leave out the field that tells the definition's type.
        definition = Json.MAPPER.valueToTree(definition);
    }

    static TarnException missing(Definitions.Kind<?> kind, String name) {
        return new TarnException(
                ErrorCode.NOT_FOUND,
                "there is no %s '%s'. GET /api/v1/%ss lists them.".formatted(kind.name(), name, kind.name()));
    }
}
