package io.tarn.cdc.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import com.github.shyiko.mysql.binlog.MariadbGtidSet;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.tarn.cdc.source.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The GTIDs of the transactions that a reader has passed. */
final class Gtids {
    private @Nullable GtidSet passed;

    Gtids(Server server, @Nullable String start) {
        passed = start == null || !server.hasGtids() ? null : parse(server, start);
    }

    static GtidSet parse(Server server, String text) {
        return server.isMariadb() ? new MariadbGtidSet(text) : new GtidSet(text);
    }

    /** Adds the transaction that the event begins. */
    void add(Event event) {
        if (passed == null) {
            return;
        }
        var in = event.read();
        switch (event.type()) {
            case EventType.GTID -> {
                in.skip(1);
                var server = new UUID(Long.reverseBytes(in.i64()), Long.reverseBytes(in.i64()));
                passed.addGtid(new MySqlGtid(server, in.i64()));
            }
            case EventType.TAGGED_GTID -> passed.addGtid(tagged(in.copy(in.remaining())));
            case EventType.MARIADB_GTID -> {
                long sequence = in.i64();
                passed.add(in.u32() + "-" + event.serverId() + "-" + sequence);
            }
            // A transaction without a GTID: from here on only file and offset say where the reader is.
            default -> passed = null;
        }
    }

    @Nullable
    String text() {
        return passed == null ? null : passed.toString();
    }

    private static MySqlGtid tagged(byte[] body) {
        try {
            return new GtidTaggedEventDataDeserializer()
                    .deserialize(new ByteArrayInputStream(body))
                    .getMySqlGtid();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
