package io.tarn.catalog.store;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.UUID;

/**
 * Says which request an idempotency key was first used for.
 *
 * @param request a hash of its method, URL and body
 */
public record Receipt(UUID key, String caller, long request) {
    public static TarnException alreadyStored() {
        return new TarnException(ErrorCode.CONFLICT, "another attempt has settled this request.");
    }
}
