package io.tarn.gateway.alert;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One message, and the body of a webhook's call.
 *
 * @param id the same if the message is sent again
 * @param subject such as {@code job/shop}
 * @param incident shared by a failure or lag and its recovery
 * @param text all of it in words, under the name that chat services look for
 */
record Notice(
        UUID id,
        Instant at,
        Topic event,
        String subject,
        @Nullable String table,
        @Nullable UUID incident,
        String text) {

    /** @param news completes a sentence that starts with the subject */
    static Notice of(
            Instant at, Topic event, String subject, @Nullable String table, @Nullable UUID incident, String news) {
        return new Notice(
                UUID.randomUUID(),
                at,
                event,
                subject,
                table,
                incident,
                "Tarn's %s %s".formatted(subject.replace('/', ' '), news));
    }
}
