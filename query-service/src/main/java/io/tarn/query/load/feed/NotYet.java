package io.tarn.query.load.feed;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;

/** Says what a load waits for. It is no failure. */
public final class NotYet extends RuntimeException {
    public NotYet(String reason) {
        super(reason, null, false, false);
    }

    public TarnException asProblem() {
        return new TarnException(ErrorCode.CONFLICT, String.valueOf(getMessage()));
    }
}
