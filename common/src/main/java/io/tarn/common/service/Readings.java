package io.tarn.common.service;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.tarn.common.bus.Nothing;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Metrics that are looked up when Prometheus asks, so they cost nothing otherwise, and go with what they describe. */
public final class Readings {
    private static final Logger LOG = LoggerFactory.getLogger(Readings.class);
    private static final String COUNTER = "_total";

    private record Family(String name, String help) {}

    private final Map<Family, Map<Labels, Double>> values = new LinkedHashMap<>();

    private Readings() {}

    /** @param validFor how long a reading serves further scrapes */
    public static void onScrape(PrometheusMeterRegistry registry, Duration validFor, Consumer<Readings> reader) {
        registry.getPrometheusRegistry().register(new Collector(validFor, reader));
    }

    /**
     * @param name a counter's ends in {@code _total}
     * @param value left out if null
     * @param labels names and values in turn
     */
    public void add(String name, String help, @Nullable Number value, String... labels) {
        if (value != null) {
            values.computeIfAbsent(new Family(name, help), _ -> new LinkedHashMap<>())
                    .put(Labels.of(labels), value.doubleValue());
        }
    }

    private static MetricSnapshot snapshot(Family family, Map<Labels, Double> points) {
        if (family.name().endsWith(COUNTER)) {
            var counter = CounterSnapshot.builder()
                    .name(family.name().substring(0, family.name().length() - COUNTER.length()))
                    .help(family.help());
            points.forEach((labels, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value)
                    .build()));
            return counter.build();
        }
        var gauge = GaugeSnapshot.builder().name(family.name()).help(family.help());
        points.forEach((labels, value) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                .labels(labels)
                .value(value)
                .build()));
        return gauge.build();
    }

    /** A reader that hangs or fails must not hold back the other metrics, which then matter most. */
    private static final class Collector implements MultiCollector {
        private static final Duration PATIENCE = Duration.ofSeconds(4);
        private static final Duration STALE_AFTER = Duration.ofMinutes(1);

        private final Duration validFor;
        private final Consumer<Readings> reader;
        private Future<Nothing> reading = Future.succeededFuture(Nothing.NOTHING);
        private volatile MetricSnapshots last = MetricSnapshots.of();
        private volatile Instant readAt = Instant.EPOCH;

        Collector(Duration validFor, Consumer<Readings> reader) {
            this.validFor = validFor;
            this.reader = reader;
        }

        @Override
        public MetricSnapshots collect() {
            started()
                    .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .otherwiseEmpty()
                    .await();
            return isOlderThan(validFor.plus(STALE_AFTER)) ? MetricSnapshots.of() : last;
        }

        /** A reading that is already late is not waited for again. */
        private synchronized Future<Nothing> started() {
            if (!reading.isComplete() || !isOlderThan(validFor)) {
                return Future.succeededFuture(Nothing.NOTHING);
            }
            reading = Blocking.run(this::read).onFailure(failure -> LOG.debug("Some metrics are missing", failure));
            return reading;
        }

        private void read() {
            var readings = new Readings();
            reader.accept(readings);
            last = new MetricSnapshots(readings.values.entrySet().stream()
                    .map(family -> snapshot(family.getKey(), family.getValue()))
                    .toList());
            readAt = Instant.now();
        }

        private boolean isOlderThan(Duration age) {
            return readAt.plus(age).isBefore(Instant.now());
        }
    }
}
