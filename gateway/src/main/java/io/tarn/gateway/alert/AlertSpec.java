package io.tarn.gateway.alert;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.tarn.common.bus.Unit;
import io.tarn.common.definition.Fields;
import io.tarn.common.definition.Interval;
import io.tarn.common.definition.Secret;
import io.tarn.common.json.Required;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whom to tell, and of what. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = AlertSpec.Email.class, name = "email"),
    @JsonSubTypes.Type(value = AlertSpec.Webhook.class, name = "webhook")
})
public sealed interface AlertSpec {
    Definitions.Kind<AlertSpec> ALERTS = new Definitions.Kind<>("alert", AlertSpec.class);
    Interval USUAL_LAG = Interval.parse("5m");
    Interval USUAL_WAIT = Interval.parse("30s");

    List<Topic> events();

    /** As {@code job/NAME}, {@code layer/NAME} or {@code load/NAME}. None means all. */
    List<String> only();

    /** How much unexplained lag is trouble. */
    Interval lag();

    /** How long trouble must last to be an incident, and be gone to end it. */
    Interval after();

    /** The server that is told, without anything secret. */
    String target();

    default boolean covers(Unit unit) {
        return only().isEmpty() || only().contains(unit.toString());
    }

    enum Tls {
        STARTTLS,
        IMPLICIT,
        DISABLED
    }

    /** @param tlsCa the PEM certificates to trust, instead of the JVM's */
    record Email(
            @Required String host,
            Integer port,
            Tls tls,
            @Nullable String tlsCa,
            @Nullable String user,
            @Nullable Secret password,
            @Required String from,

            @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) @Required
            List<String> to,

            List<Topic> events,
            List<String> only,
            Interval lag,
            Interval after)
            implements AlertSpec {
        private static final Pattern ADDRESS = Pattern.compile("[\\w.!#$%&'*+/=?^`{|}~-]{1,64}@[A-Za-z0-9.-]{1,255}");

        public Email {
            Fields.required("host", host);
            Fields.required("from", from);
            tls = requireNonNullElse(tls, Tls.STARTTLS);
            int usualPort = switch (tls) {
                case STARTTLS -> 587;
                case IMPLICIT -> 465;
                case DISABLED -> 25;
            };
            port = Fields.between("port", requireNonNullElse(port, usualPort), 1, 65_535);
            to = Fields.list("to", to);
            if (to.isEmpty() || !Stream.concat(to.stream(), Stream.of(from)).allMatch(ADDRESS.asMatchPredicate())) {
                throw TarnException.invalid(
                        "the field 'from' or 'to' lacks a plain address. Write each as name@example.com.");
            }
            events = checkedEvents(events);
            if (!Topic.OF_INCIDENTS.containsAll(events)) {
                throw TarnException.invalid(
                        "email tells only of failure, lag and recovery. Use a webhook for the other events.");
            }
            only = checkedSubjects(only);
            lag = requireNonNullElse(lag, USUAL_LAG);
            after = requireNonNullElse(after, USUAL_WAIT);
        }

        @Override
        public String target() {
            return host + ":" + port;
        }
    }

    /**
     * @param url secret, since whoever knows a chat service's may post to it; null only in an edit that keeps it
     * @param secret signs each body
     */
    record Webhook(
            @Nullable Secret url,
            @Nullable Secret secret,
            List<Topic> events,
            List<String> only,
            Interval lag,
            Interval after)
            implements AlertSpec {
        public Webhook {
            events = checkedEvents(events);
            only = checkedSubjects(only);
            lag = requireNonNullElse(lag, USUAL_LAG);
            after = requireNonNullElse(after, USUAL_WAIT);
        }

        @Override
        public String target() {
            return uri().getScheme() + "://" + uri().getRawAuthority();
        }

        URI uri() {
            try {
                var uri = new URI(url == null ? "" : url.clearText());
                if (uri.getHost() != null
                        && uri.getUserInfo() == null
                        && uri.getPort() <= 65_535
                        && requireNonNullElse(uri.getScheme(), "").matches("https?")) {
                    return uri;
                }
            } catch (URISyntaxException _) {
                // Its message would quote the URL.
            }
            throw TarnException.invalid(
                    "the field 'url' is missing or not of the form https://host/path. Give one, without a login in it.");
        }
    }

    private static List<Topic> checkedEvents(@Nullable List<Topic> given) {
        var events = given == null ? Topic.OF_INCIDENTS : Fields.list("events", given);
        if (events.isEmpty() || events.contains(Topic.TEST)) {
            throw TarnException.invalid(
                    "the field 'events' does not fit. Choose from: failure, lag, recovery, sync, refresh, schema_change.");
        }
        if (events.contains(Topic.RECOVERY) && !events.contains(Topic.FAILURE) && !events.contains(Topic.LAG)) {
            throw TarnException.invalid(
                    "the field 'events' has recovery, but nothing to recover from. Add failure or lag.");
        }
        return events;
    }

    private static List<String> checkedSubjects(@Nullable List<String> given) {
        var only = Fields.list("only", given);
        if (!only.stream().allMatch(subject -> subject.matches("(job|layer|load)/[\\w-]{1,100}"))) {
            throw TarnException.invalid(
                    "the field 'only' does not fit. Write each entry as job/NAME, layer/NAME or load/NAME.");
        }
        return only;
    }
}
