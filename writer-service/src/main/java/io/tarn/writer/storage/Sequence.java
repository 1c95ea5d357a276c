package io.tarn.writer.storage;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;

/** Checks that the messages of a stream or chunk arrive with none missing. */
public final class Sequence {
    private long next;
    private boolean ended;

    public static TarnException broken(String cause) {
        return new TarnException(ErrorCode.STREAM_BROKEN, cause + ". The stream starts again from its last commit.");
    }

    public void expect(long number) {
        if (ended) {
            throw broken("message %d came after its session or chunk had ended".formatted(number));
        }
        if (number != next) {
            throw broken("message %d came where %d was due".formatted(number, next));
        }
        next++;
    }

    public void end() {
        ended = true;
    }
}
