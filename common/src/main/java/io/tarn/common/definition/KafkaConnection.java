package io.tarn.common.definition;

import static java.util.Objects.requireNonNullElse;

import io.tarn.common.json.Required;
import io.tarn.common.problem.TarnException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka cluster.
 *
 * @param brokers {@code host:port}, with commas between several
 * @param sasl how {@code user} logs in
 * @param tlsCa the PEM certificates to trust, instead of the JVM's
 * @param tlsCert with {@code tlsKey}, in PEM, for brokers that ask for a client's certificate
 */
public record KafkaConnection(
        @Required String brokers,
        @Nullable String sasl,
        @Nullable String user,
        @Nullable Secret password,
        Boolean tls,
        @Nullable String tlsCa,
        @Nullable String tlsCert,
        @Nullable Secret tlsKey,
        @Nullable String comment)
        implements ConnectionSpec {
    public static final String TYPE = "kafka";

    public KafkaConnection {
        Fields.required("brokers", brokers);
        if (!Stream.of(brokers.split(",", -1)).allMatch(broker -> broker.strip().matches("[\\w.:\\[\\]-]+:\\d{1,5}"))) {
            throw TarnException.invalid("the field 'brokers' does not fit. Write it like one:9092,two:9092.");
        }
        tls = requireNonNullElse(tls, tlsCa != null || tlsCert != null);
        if (sasl != null || user != null) {
            Fields.required("user", user);
            sasl = requireNonNullElse(sasl, "plain").toLowerCase(Locale.ROOT).replace('_', '-');
            if (!sasl.matches("plain|scram-sha-(256|512)")) {
                throw TarnException.invalid(
                        "the field 'sasl' does not fit. Choose from: plain, scram-sha-256, scram-sha-512.");
            }
        }
    }

    @Override
    public Object recipient() {
        return List.of(brokers, tls);
    }
}
