package io.tarn.query.load;

import static java.util.Objects.requireNonNull;

import io.tarn.common.definition.KafkaConnection;
import io.tarn.common.definition.LoadSpec;
import io.tarn.common.definition.S3Connection;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Events;
import io.tarn.query.lake.Holds;
import io.tarn.query.layer.ChangedRows;
import io.tarn.query.load.feed.Feed;
import io.tarn.query.load.iceberg.TableFeed;
import io.tarn.query.load.kafka.Brokers;
import io.tarn.query.load.kafka.TopicFeed;
import io.tarn.query.load.run.Tools;
import io.tarn.query.load.s3.BucketFeed;
import io.tarn.query.load.s3.LoadedObjects;
import io.tarn.query.load.s3.Store;
import java.util.Optional;

/** Opens the sources of loads. */
record Feeds(Tools tools) {
    Feed open(String load, LoadSpec spec) {
        var services = tools.services();
        var connection = requireNonNull(spec.from().connection());
        return switch (spec.from().kind()) {
            case S3 ->
                new BucketFeed(
                        spec,
                        store(connection),
                        tools.own(),
                        new LoadedObjects(services.database(), load),
                        warning -> services.events()
                                .record(LoadEndpoints.unit(load).toString(), Events.Level.WARNING, null, warning));
            case KAFKA -> new TopicFeed(spec, brokers(connection));
            case ICEBERG -> {
                if (!services.definitions().connectionType(connection).equals(Optional.of("iceberg"))) {
                    throw new TarnException(
                            ErrorCode.UNKNOWN_CONNECTION,
                            "there is no iceberg connection '%s'. Name one, or lake.".formatted(connection));
                }
                yield new TableFeed(spec, tools.lake(), new ChangedRows(services.bus(), tools.lake()), holds(load));
            }
        };
    }

    Holds holds(String load) {
        return new Holds(tools.services().database(), LoadEndpoints.unit(load).toString());
    }

    Store store(String connection) {
        return new Store(tools.services().definitions().connection(connection, S3Connection.class));
    }

    Brokers brokers(String connection) {
        return new Brokers(
                tools.services().vertx(), tools.services().definitions().connection(connection, KafkaConnection.class));
    }
}
