package io.tarn.gateway;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.LoadSource;
import io.tarn.common.definition.S3Connection;
import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.load.Preview;
import io.tarn.common.service.ServiceContext;
import io.tarn.gateway.openapi.Parameter;

/** Looks into the S3 store or Kafka cluster behind a connection. */
record LoadSourceRoutes(ServiceContext services, String type) implements ConnectionType {
    private static final int MOST_OBJECTS = 1_000;
    private static final Parameter PATH = Parameter.text("path", "Such as s3://bucket/folder/.");

    @Override
    public void logIn(ConnectionSpec spec) {
        services.bus().call(LoadEndpoints.LOG_IN, services.definitions().seal(spec));
    }

    @Override
    public void register(Routes calls) {
        var bus = services.bus();
        calls.post("/test", TEST)
                .returns(SourceEndpoints.Report.class, call -> bus.call(LoadEndpoints.TEST, call.name()));
        calls.post("/preview", "Shows the first records of an S3 path or a Kafka topic, with their inferred columns.")
                .with(Page.limit(LoadRoutes.MOST_PREVIEWED))
                .takes(LoadSource.class)
                .returns(
                        Preview.class,
                        call -> bus.call(
                                LoadEndpoints.SAMPLE,
                                new LoadEndpoints.Sample(
                                        call.name(),
                                        call.body(LoadSource.class),
                                        Page.size(call, LoadRoutes.MOST_PREVIEWED))));
        boolean s3 = type.equals(S3Connection.TYPE);
        calls.get(s3 ? "/buckets" : "/topics", s3 ? "Lists the buckets of an S3 store." : "Lists Kafka's topics.")
                .lists(String.class, call -> bus.call(LoadEndpoints.CONTENTS, call.name()));
        if (s3) {
            calls.get("/objects", "Lists the objects and folders at an S3 path.")
                    .with(PATH)
                    .listsFirst(
                            LoadEndpoints.Entry.class,
                            MOST_OBJECTS,
                            (call, count) -> bus.call(
                                    LoadEndpoints.OBJECTS,
                                    new LoadEndpoints.Folder(
                                            call.name(), call.query(PATH).orElse(""), count)));
        }
    }
}
