package io.tarn.query.load.type;

import java.util.Collection;
import java.util.Optional;

/** Matches names that people spell in another letter case, or with spaces for underscores. */
public final class Names {
    private Names() {}

    /** The same spelling if there is one, else the first that differs only so. */
    public static Optional<String> find(String name, Collection<String> among) {
        return among.contains(name)
                ? Optional.of(name)
                : among.stream()
                        .filter(other -> name.replace(' ', '_').equalsIgnoreCase(other.replace(' ', '_')))
                        .findFirst();
    }
}
