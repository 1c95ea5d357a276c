package io.tarn.gateway;

import io.tarn.common.definition.ConnectionSpec;
import io.tarn.common.definition.LoadSource;
import io.tarn.common.definition.S3Connection;
import io.tarn.common.load.LoadEndpoints;
import io.tarn.common.service.ServiceContext;

/** Looks into the S3 store or Kafka cluster behind a connection. */
record LoadSourceRoutes(ServiceContext services, String type) implements ConnectionType {
    private static final int MOST_OBJECTS = 1_000;

    @Override
    public void logIn(ConnectionSpec spec) {
        services.bus().call(LoadEndpoints.LOG_IN, services.definitions().seal(spec));
    }

    @Override
    public void register(Calls calls) {
        var bus = services.bus();
        calls.post("/test", call -> bus.call(LoadEndpoints.TEST, call.name()));
        calls.post(
                "/preview",
                call -> bus.call(
                        LoadEndpoints.SAMPLE,
                        new LoadEndpoints.Sample(
                                call.name(), call.body(LoadSource.class), call.limit(LoadRoutes.MOST_PREVIEWED))));
        boolean s3 = type.equals(S3Connection.TYPE);
        calls.get(s3 ? "/buckets" : "/topics", call -> bus.call(LoadEndpoints.CONTENTS, call.name()));
        if (s3) {
            calls.get(
                    "/objects",
                    call -> bus.call(
                            LoadEndpoints.OBJECTS,
                            new LoadEndpoints.Folder(
                                    call.name(), call.query("path").orElse(""), call.limit(MOST_OBJECTS))));
        }
    }
}
