package io.tarn.query.load.type;

import java.util.Collection;
import java.util.Optional;

/** Matches names that people spell in another letter case. */
public final class Names {
    private Names() {}

    /** The same spelling if there is one, else the first that differs only in case. */
    public static Optional<String> find(String name, Collection<String> among) {
        return among.contains(name)
                ? Optional.of(name)
                : among.stream().filter(name::equalsIgnoreCase).findFirst();
    }
}
