package io.tarn.common.state;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.TarnException;
import java.lang.reflect.RecordComponent;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills the secrets that an edit of a connection leaves out, or gives as the mask, from the stored one. */
final class KeptSecrets {
    private KeptSecrets() {}

    /** @param stored not asked if the edit gives every secret, so that a lost key can be got over */
    static ConnectionSpec in(ConnectionSpec edit, Supplier<Optional<ConnectionSpec>> stored) {
        var components = edit.getClass().getRecordComponents();
        var values = new Object[components.length];
        try {
            for (int at = 0; at < values.length; at++) {
                values[at] = components[at].getAccessor().invoke(edit);
                boolean masked = new Secret(Secret.MASK).equals(values[at]);
                if (components[at].getType() == Secret.class && (masked || values[at] == null)) {
                    values[at] = kept(components[at], edit, stored.get().orElse(null), masked);
                }
            }
            var types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
            return edit.getClass().getDeclaredConstructor(types).newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw TarnException.from(e);
        }
    }

    private static @Nullable Object kept(
            RecordComponent secret, ConnectionSpec edit, @Nullable ConnectionSpec stored, boolean masked)
            throws ReflectiveOperationException {
        if (stored == null || stored.getClass() != edit.getClass()) {
            return null;
        }
        if (stored.recipient().equals(edit.recipient())) {
            return secret.getAccessor().invoke(stored);
        }
        if (masked) {
            throw TarnException.invalid(
                    "the connection now points to another server, which does not get the stored secrets. Give them again in place of %s."
                            .formatted(Secret.MASK));
        }
        return null;
    }
}
