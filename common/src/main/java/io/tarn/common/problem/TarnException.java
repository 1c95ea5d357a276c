package io.tarn.common.problem;

import org.jspecify.annotations.Nullable;

/** A failure whose message is fit for users: it names the thing, the cause and the remedy, and holds no secret. */
public final class TarnException extends RuntimeException {
    private final ErrorCode code;
    private final String detail;

    public TarnException(ErrorCode code, String detail) {
        this(code, detail, null);
    }

    public TarnException(ErrorCode code, String detail, @Nullable Throwable cause) {
        super(code + ": " + detail, cause);
        this.code = code;
        this.detail = detail;
    }

    /** The first {@code TarnException} among the causes, else an internal error around the failure. */
    public static TarnException from(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof TarnException known) {
                return known;
            }
        }
        return new TarnException(ErrorCode.INTERNAL, failure.toString(), failure);
    }

    public static TarnException invalid(String detail) {
        return new TarnException(ErrorCode.INVALID_REQUEST, detail);
    }

    public ErrorCode code() {
        return code;
    }

    public String detail() {
        return detail;
    }
}
