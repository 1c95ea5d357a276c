package io.tarn.gateway;

import io.tarn.common.definition.ConnectionSpec;
import java.util.function.Function;

/** What the API does with the connections of one {@code type}. */
interface ConnectionType {
    /** Fails with the cause unless the server takes this definition, which is of this type and not stored yet. */
    void logIn(ConnectionSpec spec);

    void register(Calls calls);

    /** The calls under {@code /connections/:name}. Types may share a path. */
    interface Calls {
        void get(String path, Function<ApiCall, Object> handler);

        void post(String path, Function<ApiCall, Object> handler);
    }
}
