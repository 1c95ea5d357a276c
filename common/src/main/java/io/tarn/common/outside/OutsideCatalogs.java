package io.tarn.common.outside;

import io.tarn.common.definition.IcebergConnection;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.Definitions;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The clients of the {@code iceberg} connections. Each is made on first use, and again after an edit. */
public final class OutsideCatalogs implements AutoCloseable {
    private final Definitions definitions;
    private final Map<String, OutsideCatalog> open = new ConcurrentHashMap<>();

    public OutsideCatalogs(Definitions definitions) {
        this.definitions = definitions;
    }

    public Optional<OutsideCatalog> find(String connection) {
        var spec = definitions.connection(connection).orElse(null);
        var before = open.get(connection);
        var now = open.compute(connection, (_, known) -> {
            if (!(spec instanceof IcebergConnection iceberg)) {
                return null;
            }
            return known != null && known.spec().equals(iceberg) ? known : new OutsideCatalog(connection, iceberg);
        });
        if (before != null && !before.equals(now)) {
            before.close();
        }
        return Optional.ofNullable(now);
    }

    public OutsideCatalog get(String connection) {
        return find(connection)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.UNKNOWN_CONNECTION,
                        "'%s' is not the connection of an outside catalog. Define it with the type iceberg."
                                .formatted(connection)));
    }

    @Override
    public void close() {
        open.values().forEach(OutsideCatalog::close);
    }
}
