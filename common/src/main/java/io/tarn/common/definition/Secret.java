package io.tarn.common.definition;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Text that must not be shown. It prints and serializes as a mask. */
public record Secret(String clearText) {
    public static final String MASK = "********";

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public Secret {}

    @JsonValue
    @Override
    public String toString() {
        return MASK;
    }
}
