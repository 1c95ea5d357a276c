package io.tarn.cli.serve;

import io.tarn.cli.server.EmbeddedPostgres;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.WarehouseSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Where a Tarn keeps its state, for commands that work on that rather than through the API. */
public record Stores(Path home, URI postgres, WarehouseSettings warehouse) {
    /** Starts the embedded PostgreSQL if there is need, and then keeps Tarn from starting in this home. */
    public static Stores open(Environment environment, Lifetime lifetime) throws IOException {
        Path home = environment.home();
        Optional<URI> outside = environment.postgres();
        return new Stores(
                home,
                outside.isPresent() ? outside.get() : URI.create(embedded(home, lifetime)),
                environment.warehouse(home.resolve("warehouse")));
    }

    private static String embedded(Path home, Lifetime lifetime) throws IOException {
        Path folder = home.resolve("postgres");
        try {
            Server.lock(home, lifetime);
        } catch (TarnException refusal) {
            if (refusal.code() == ErrorCode.IN_USE && Files.exists(folder)) {
                return EmbeddedPostgres.urlOfRunning(folder);
            }
            throw refusal;
        }
        return lifetime.keep(new EmbeddedPostgres(folder)).url(EmbeddedPostgres.DATABASE);
    }
}
