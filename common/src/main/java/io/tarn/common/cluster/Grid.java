package io.tarn.common.cluster;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.Config;
import com.hazelcast.config.DiscoveryStrategyConfig;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import com.hazelcast.config.properties.PropertyDefinition;
import com.hazelcast.logging.ILogger;
import com.hazelcast.spi.discovery.AbstractDiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryNode;
import com.hazelcast.spi.discovery.DiscoveryStrategy;
import com.hazelcast.spi.discovery.DiscoveryStrategyFactory;
import com.hazelcast.spi.discovery.SimpleDiscoveryNode;
import io.vertx.core.spi.cluster.ClusterManager;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Hazelcast, which tells Vert.x where each member's bus listens. It holds nothing else, and carries no message. */
final class Grid {
    private static final Map<String, String> PROPERTIES = Map.ofEntries(
            Map.entry("hazelcast.phone.home.enabled", "false"),
            Map.entry("hazelcast.shutdownhook.enabled", "false"),
            Map.entry("hazelcast.socket.bind.any", "false"),
            Map.entry("hazelcast.discovery.enabled", "true"),
            Map.entry("hazelcast.wait.seconds.before.join", "0"),
            Map.entry("hazelcast.heartbeat.interval.seconds", "1"),
            Map.entry("hazelcast.max.no.heartbeat.seconds", "10"),
            Map.entry("hazelcast.mastership.claim.timeout.seconds", "10"),
            Map.entry("hazelcast.member.list.publish.interval.seconds", "5"),
            Map.entry("hazelcast.merge.first.run.delay.seconds", "1"),
            Map.entry("hazelcast.merge.next.run.delay.seconds", "1"),
            Map.entry("hazelcast.graceful.shutdown.max.wait", "3"),
            Map.entry("hazelcast.health.monitoring.level", "OFF"),
            Map.entry("hazelcast.partition.count", "7"),
            Map.entry("hazelcast.operation.thread.count", "2"),
            Map.entry("hazelcast.io.thread.count", "1"),
            Map.entry("hazelcast.event.thread.count", "1"));

    private Grid() {}

    static ClusterManager manager(String id, ClusterSettings settings, Roster roster) {
        // Hazelcast logs before it reads its configuration.
        System.setProperty("hazelcast.logging.type", "slf4j");
        var config = new Config().setClusterName(roster.clusterName());
        PROPERTIES.forEach(config::setProperty);
        config.getMetricsConfig().setEnabled(false);
        var filter = new JavaSerializationFilterConfig();
        filter.getWhitelist().addPrefixes("io.vertx.");
        config.getSerializationConfig().setJavaSerializationFilterConfig(filter);

        // With only this endpoint, there is none for Hazelcast's clients.
        var members =
                new ServerSocketEndpointConfig().setPort(settings.gridPort()).setPortAutoIncrement(false);
        members.setReuseAddress(true)
                .getInterfaces()
                .setEnabled(true)
                .addInterface(settings.host().getHostAddress());
        var join = config.getAdvancedNetworkConfig()
                .setEnabled(true)
                .setMemberEndpointConfig(members)
                .getJoin();
        join.getMulticastConfig().setEnabled(false);
        join.getAutoDetectionConfig().setEnabled(false);
        join.getDiscoveryConfig().addDiscoveryStrategyConfig(new DiscoveryStrategyConfig(new FromRoster(roster)));
        return new Directory(config, id, settings.busPort());
    }

    private record FromRoster(Roster roster) implements DiscoveryStrategyFactory {
        @Override
        public Class<? extends DiscoveryStrategy> getDiscoveryStrategyType() {
            return Lookup.class;
        }

        @Override
        public DiscoveryStrategy newDiscoveryStrategy(
                DiscoveryNode self, ILogger log, Map<String, Comparable> options) {
            return new Lookup(roster, log);
        }

        @Override
        public Collection<PropertyDefinition> getConfigurationProperties() {
            return List.of();
        }
    }

    private static final class Lookup extends AbstractDiscoveryStrategy {
        private final Roster roster;

        Lookup(Roster roster, ILogger log) {
            super(log, Map.of());
            this.roster = roster;
        }

        @Override
        public Iterable<DiscoveryNode> discoverNodes() {
            return roster.members().stream()
                    .map(Roster.Entry::grid)
                    .<DiscoveryNode>map(at -> new SimpleDiscoveryNode(new Address(at.getAddress(), at.getPort())))
                    .toList();
        }
    }
}
