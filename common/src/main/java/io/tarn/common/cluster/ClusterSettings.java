package io.tarn.common.cluster;

import java.net.InetAddress;
import java.util.List;

/**
 * How this process takes part in a cluster.
 *
 * @param services those that it runs, for people to read
 * @param host at which other members reach it
 * @param gridPort Hazelcast's
 */
public record ClusterSettings(List<String> services, InetAddress host, int gridPort, int busPort) {}
