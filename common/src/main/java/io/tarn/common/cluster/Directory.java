package io.tarn.common.cluster;

import com.hazelcast.config.Config;
import io.vertx.core.Completable;
import io.vertx.core.spi.cluster.NodeInfo;
import io.vertx.core.spi.cluster.RegistrationInfo;
import io.vertx.spi.cluster.hazelcast.HazelcastClusterManager;
import java.util.List;

/**
 * Finds a member's bus in Hazelcast's list of members, of which each has its own copy. Vert.x would ask distributed
 * maps, which stall for seconds whenever a member leaves or freezes, and with them the messages between all others.
 */
final class Directory extends HazelcastClusterManager {
    private static final String INBOX = "tarn.";
    private static final String ID = "tarn.member";
    private static final String BUS_PORT = "tarn.bus-port";

    private final String id;

    Directory(Config config, String id, int busPort) {
        super(config);
        this.id = id;
        config.getMemberAttributeConfig().setAttribute(ID, id).setAttribute(BUS_PORT, String.valueOf(busPort));
    }

    /** The only address of a member that others send to. */
    static String inbox(String member) {
        return INBOX + member;
    }

    @Override
    public String getNodeId() {
        return id;
    }

    @Override
    public void getNodeInfo(String member, Completable<NodeInfo> found) {
        getHazelcastInstance().getCluster().getMembers().stream()
                .filter(listed -> member.equals(listed.getAttribute(ID)))
                .map(listed -> new NodeInfo(
                        listed.getAddress().getHost(), Integer.parseInt(listed.getAttribute(BUS_PORT)), null))
                .findFirst()
                .ifPresentOrElse(found::succeed, () -> found.fail("member %s is not in the grid".formatted(member)));
    }

    @Override
    public void getRegistrations(String inbox, Completable<List<RegistrationInfo>> found) {
        found.succeed(List.of(new RegistrationInfo(inbox.substring(INBOX.length()), 0, false)));
    }

    @Override
    public void addRegistration(String address, RegistrationInfo registration, Completable<Void> done) {
        done.succeed();
    }

    @Override
    public void removeRegistration(String address, RegistrationInfo registration, Completable<Void> done) {
        done.succeed();
    }
}
