package io.tarn.cli.serve;

import io.tarn.cli.server.Ports;
import io.tarn.common.cluster.ClusterSettings;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.service.ServiceContext;
import io.tarn.common.service.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code tarn serve} as one process of a cluster. */
public record Membership(Environment environment, Services services) {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final Duration RETRY_EVERY = Duration.ofSeconds(1);
    private static final Set<ErrorCode> WORTH_WAITING = Set.of(ErrorCode.UNAVAILABLE, ErrorCode.STORAGE_ERROR);

    /** Without one of these, each member would make its own. */
    private static final List<String> SHARED =
            List.of("TARN_POSTGRES_URL", "TARN_CLICKHOUSE_URL", "TARN_WAREHOUSE", "TARN_TOKEN", "TARN_SECRET_KEY");

    public static boolean isWanted(Environment environment, Services services) {
        return !services.equals(Services.ALL)
                || environment.text("TARN_CLUSTER_HOST").isPresent();
    }

    /** Waits for PostgreSQL and the warehouse, starts the services, and says where they run. */
    public String join(Lifetime lifetime) throws IOException {
        requireSharedSettings();
        Server.claim(environment, services, lifetime);
        Settings settings =
                Server.prepare(environment, environment.home(), lifetime).settings();
        ServiceContext context = lifetime.keep(awaitCluster(settings));
        Server.start(services, context, lifetime);
        return "as member %s with %s.".formatted(context.bus().instance(), String.join(", ", services.names()));
    }

    private ServiceContext awaitCluster(Settings settings) {
        ClusterSettings place = null;
        for (String reported = ""; ; LockSupport.parkNanos(RETRY_EVERY.toNanos())) {
            try {
                // Once only, since a port that is handed out stays taken.
                place = place == null ? place(settings.postgres()) : place;
                return ServiceContext.join(settings, place);
            } catch (TarnException failure) {
                if (!WORTH_WAITING.contains(failure.code())) {
                    throw failure;
                }
                if (!failure.detail().equals(reported)) {
                    reported = failure.detail();
                    LOG.warn("This member waits: {}", reported);
                }
            }
        }
    }

    private void requireSharedSettings() {
        List<String> missing = Stream.concat(
                        SHARED.stream(), services.has("query") ? Stream.of("TARN_CATALOG_URL") : Stream.of())
                .filter(name -> environment.text(name).isEmpty())
                .toList();
        if (!missing.isEmpty()) {
            throw TarnException.invalid(
                    "a cluster cannot use embedded servers, or a warehouse, token or key of one member's own. Set %s alike for all members, or run `tarn serve` alone."
                            .formatted(String.join(", ", missing)));
        }
    }

    private ClusterSettings place(URI postgres) {
        InetAddress host = host(postgres);
        int grid = port(host, "TARN_CLUSTER_PORT", 0);
        return new ClusterSettings(services.names(), host, grid, port(host, "TARN_BUS_PORT", grid));
    }

    /** By default the address from which PostgreSQL is reached, since all members reach that network. */
    private InetAddress host(URI postgres) {
        String given = environment.text("TARN_CLUSTER_HOST").orElse("auto");
        String name = given.equals("auto") ? postgres.getHost() : given;
        try {
            InetAddress address = InetAddress.getByName(name);
            if (given.equals("auto")) {
                // Connecting a datagram socket only chooses the route.
                try (DatagramSocket socket = new DatagramSocket()) {
                    socket.connect(address, 1);
                    return socket.getLocalAddress();
                }
            }
            if (address.isAnyLocalAddress()) {
                throw TarnException.invalid(
                        "TARN_CLUSTER_HOST is %s. Give the one address at which the other members reach this one."
                                .formatted(given));
            }
            return address;
        } catch (IOException | UncheckedIOException e) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE, "the host %s cannot be found (%s).".formatted(name, e.getMessage()), e);
        }
    }

    /** Any free one will do, since the others read it in PostgreSQL. */
    private int port(InetAddress host, String variable, int taken) {
        int given = environment.text(variable).isPresent() ? environment.port(variable, 0) : 0;
        if (given != 0 && given == taken) {
            throw TarnException.invalid("TARN_CLUSTER_PORT and TARN_BUS_PORT are the same. Give each its own port.");
        }
        int port = given == 0 ? Ports.free() : given;
        try {
            Ports.tryToListen(host.getHostAddress(), port);
            return port;
        } catch (IOException e) {
            throw new TarnException(
                    ErrorCode.IN_USE,
                    "cannot listen on port %d of %s (%s). Change %s or TARN_CLUSTER_HOST."
                            .formatted(port, host.getHostAddress(), e.getMessage(), variable),
                    e);
        }
    }
}
