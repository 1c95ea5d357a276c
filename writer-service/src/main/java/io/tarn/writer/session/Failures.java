package io.tarn.writer.session;

import com.github.luben.zstd.ZstdException;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.exceptions.NotFoundException;

/** Tells failures of the storage from Tarn's own. */
public final class Failures {
    private Failures() {}

    public static TarnException explain(Throwable failure) {
        var known = TarnException.from(failure);
        if (known.code() != ErrorCode.INTERNAL) {
            return known;
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (isOfStorage(cause)) {
                return new TarnException(
                        ErrorCode.STORAGE_ERROR,
                        "a file could not be read or written (%s). Check the warehouse and Tarn's home: reachable, writable and not full."
                                .formatted(cause.getMessage()),
                        failure);
            }
        }
        return known;
    }

    /** The SDK goes by name, so that a local warehouse loads none of it. */
    private static boolean isOfStorage(Throwable cause) {
        return cause instanceof IOException
                || cause instanceof UncheckedIOException
                || cause instanceof NotFoundException
                || cause instanceof ZstdException
                || cause.getClass().getName().startsWith("software.amazon.");
    }
}
