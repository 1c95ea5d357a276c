package io.tarn.query.layer;

import static java.util.Objects.requireNonNull;

/** Says why applying the changes might not give what a rebuild gives. */
public final class NeedsRebuild extends RuntimeException {
    public NeedsRebuild(String reason) {
        super(reason, null, false, false);
    }

    public String reason() {
        return requireNonNull(getMessage());
    }
}
