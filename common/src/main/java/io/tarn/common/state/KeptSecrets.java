package io.tarn.common.state;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.tarn.common.definition.Secret;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills the secrets that an edit of a definition leaves out, or gives as the mask, from the stored one. An empty one is removed. */
public final class KeptSecrets {
    private static final Secret MASKED = new Secret(Secret.MASK);
    private static final Secret REMOVED = new Secret("");

    private KeptSecrets() {}

    /**
     * @param edit a record
     * @param stored may be under a lost key if the edit gives its secrets anew
     * @param recipient names the server that gets the secrets
     */
    @SuppressWarnings("unchecked") // The copy has the edit's class.
    public static <T> T in(T edit, Supplier<Optional<T>> stored, Function<T, ?> recipient) {
        var components = edit.getClass().getRecordComponents();
        var values = new Object[components.length];
        try {
            for (int at = 0; at < values.length; at++) {
                values[at] = components[at].getAccessor().invoke(edit);
            }
            boolean anew = Stream.of(values).anyMatch(Secret.class::isInstance)
                    && Stream.of(values).noneMatch(MASKED::equals);
            for (int at = 0; at < values.length; at++) {
                boolean masked = MASKED.equals(values[at]);
                if (components[at].getType() == Secret.class && (masked || values[at] == null)) {
                    values[at] = kept(components[at], edit, read(stored, anew), masked, recipient);
                } else if (REMOVED.equals(values[at])) {
                    values[at] = null;
                }
            }
            var types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
            return (T) edit.getClass().getDeclaredConstructor(types).newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw TarnException.from(e);
        }
    }

    /** The fields, as JSON names them, that hold a secret in both records, but not the same. */
    public static List<String> differing(Object before, Object after) {
        if (before.getClass() != after.getClass()) {
            return List.of();
        }
        var names = new ArrayList<String>();
        try {
            for (var field : after.getClass().getRecordComponents()) {
                if (field.getAccessor().invoke(before) instanceof Secret old
                        && field.getAccessor().invoke(after) instanceof Secret fresh
                        && !old.equals(fresh)) {
                    names.add(PropertyNamingStrategies.SnakeCaseStrategy.INSTANCE.translate(field.getName()));
                }
            }
        } catch (ReflectiveOperationException e) {
            throw TarnException.from(e);
        }
        return names;
    }

    private static <T> @Nullable T read(Supplier<Optional<T>> stored, boolean mayBeLost) {
        try {
            return stored.get().orElse(null);
        } catch (TarnException failure) {
            if (mayBeLost && failure.code() == ErrorCode.CONFLICT) {
                return null;
            }
            throw failure;
        }
    }

    private static <T> @Nullable Object kept(
            RecordComponent secret, T edit, @Nullable T stored, boolean masked, Function<T, ?> recipient)
            throws ReflectiveOperationException {
        if (stored == null || stored.getClass() != edit.getClass()) {
            return null;
        }
        if (recipient.apply(stored).equals(recipient.apply(edit))) {
            return secret.getAccessor().invoke(stored);
        }
        if (masked) {
            throw TarnException.invalid(
                    "the definition now points to another server, which does not get the stored secrets. Give them again in place of %s."
                            .formatted(Secret.MASK));
        }
        return null;
    }
}
