package hive;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.events.EventCleanerTask;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore over Derby in memory. Hive's own main class would listen on every address. */
public final class Metastore {
    private Metastore() {}

    /** @param arguments the port, and the folder of its own databases */
    public static void main(String[] arguments) throws Exception {
        Configuration settings = MetastoreConf.newMetastoreConf();
        settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        settings.set("metastore.warehouse.dir", arguments[1]);
        settings.set("metastore.schema.verification", "false");
        settings.set("datanucleus.schema.autoCreateAll", "true");
        // Iceberg asks for this, to drop and reorder columns.
        settings.set("hive.metastore.disallow.incompatible.col.type.changes", "false");
        // The defaults of these two name classes of Hive's query engine.
        settings.set("metastore.expression.proxy", DefaultPartitionExpressionProxy.class.getName());
        settings.set("metastore.task.threads.always", EventCleanerTask.class.getName());
        TxnDbUtil.prepDb(settings);
        var handler =
                RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("test", settings, false), false);
        var socket = new TServerSocket(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0])));
        new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(new TSetIpAddressProcessor<>(handler)))
                .serve();
    }
}
