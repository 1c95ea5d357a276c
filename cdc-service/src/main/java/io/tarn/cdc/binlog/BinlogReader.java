package io.tarn.cdc.binlog;

import io.tarn.cdc.source.Source;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the binlog a transaction at a time, and tells a listener only what has committed. */
public final class BinlogReader implements AutoCloseable {
    private static final int MOST_TABLE_MAPS = 20_000;
    private static final int MARIADB_FLAGS_AT = 12;
    private static final int MARIADB_STANDALONE = 1;
    private static final int MARIADB_PREPARED_XA = 64;
    private static final Pattern CONTROL = Pattern.compile(
            "(BEGIN$|COMMIT$|ROLLBACK$|SAVEPOINT |ROLLBACK TO |XA START |XA END |XA COMMIT |XA ROLLBACK )(.*)",
            Pattern.DOTALL);

    /** When the rows of an XA transaction are told. */
    enum Xa {
        AT_COMMIT,
        AS_LOGGED,
        IGNORED
    }

    private enum Place {
        BETWEEN_TRANSACTIONS,
        /** After the GTID: one statement may be all there is. */
        AT_START,
        INSIDE
    }

    private final Source source;
    private final Xa xa;
    private final EventStream events;
    private final Gtids gtids;
    private final PreparedTransactions prepared;
    private final Savepoints savepoints = new Savepoints();
    private final Map<Long, TableMap> tables = new HashMap<>();
    private Place place = Place.BETWEEN_TRANSACTIONS;
    private PreparedTransactions.@Nullable Recording recording;
    private @Nullable String justPrepared;
    private long startOffset;
    private long transactions;
    private long seconds;

    /** Fails with {@code BINLOG_PURGED} if the server cannot send what follows the position. */
    public BinlogReader(Source source, Position start) {
        this(source, start, Xa.AT_COMMIT);
    }

    BinlogReader(Source source, Position start, Xa xa) {
        this.source = source;
        this.xa = xa;
        gtids = new Gtids(source.server(), start.gtids());
        prepared = new PreparedTransactions(source);
        events = new EventStream(source, start);
    }

    /** Reads one transaction whole, or one event that belongs to none. False if nothing came for a moment. */
    public boolean readTransaction(BinlogListener listener) {
        justPrepared = null;
        do {
            var event = events.poll();
            if (event != null) {
                handle(event, listener);
            } else if (place == Place.BETWEEN_TRANSACTIONS && events.hasStarted()) {
                return false;
            }
        } while (place != Place.BETWEEN_TRANSACTIONS || !events.hasStarted());
        return true;
    }

    public void readTo(long mark, BinlogListener listener) {
        while (mark() < mark) {
            readTransaction(listener);
        }
    }

    /** The end of the event last read. */
    public long mark() {
        return events.mark();
    }

    /** Whether the server has lately said that it has nothing more to send. */
    public boolean isCaughtUp() {
        return events.isCaughtUp();
    }

    public Moment moment() {
        return new Moment(events.mark(), events.file(), events.offset(), seconds);
    }

    /** Only between transactions, and after a first read. */
    public Position position() {
        return new Position(
                source.server().identity(), events.file(), events.offset(), gtids.text(), events.fileCreatedAt());
    }

    /** Any thread may call this, to end a read. */
    @Override
    public void close() {
        events.close();
    }

    long transactions() {
        return transactions;
    }

    /** The id of the XA transaction that the last read prepared. */
    @Nullable
    String justPrepared() {
        return justPrepared;
    }

    private void handle(Event event, BinlogListener listener) {
        switch (event.type()) {
            case EventType.GTID, EventType.ANONYMOUS_GTID, EventType.TAGGED_GTID, EventType.MARIADB_GTID ->
                begin(event, listener);
            case EventType.TABLE_MAP -> remember(event);
            case EventType.QUERY, EventType.COMPRESSED_QUERY, EventType.EXECUTE_LOAD_QUERY ->
                query(new QueryEvent(event), listener);
            case EventType.XID -> end(false, listener);
            case EventType.XA_PREPARE -> prepare(event.read(), listener);
            case EventType.TRANSACTION_PAYLOAD -> Payload.unpack(event, inner -> handle(inner, listener));
            case EventType.INCIDENT -> {
                listener.unreliable(_ -> true, "the source reported that changes are missing from its binlog");
                if (place == Place.AT_START) {
                    end(false, listener);
                }
            }
            default -> rows(event, listener);
        }
    }

    private void begin(Event event, BinlogListener listener) {
        if (place != Place.BETWEEN_TRANSACTIONS) {
            end(true, listener);
        }
        if (tables.size() > MOST_TABLE_MAPS) {
            tables.clear();
        }
        gtids.add(event);
        startOffset = events.offset() - event.length();
        seconds = event.seconds();
        place = Place.AT_START;
        if (event.type() == EventType.MARIADB_GTID) {
            int flags = event.body().bytes()[event.body().position() + MARIADB_FLAGS_AT];
            if ((flags & MARIADB_PREPARED_XA) != 0) {
                beginXa();
            } else if ((flags & MARIADB_STANDALONE) == 0) {
                place = Place.INSIDE;
            }
        }
    }

    private void remember(Event event) {
        var known = tables.get(event.read().unsigned(TableMap.ID_BYTES));
        if (known == null || !known.isSameAs(event.body())) {
            tables.put(event.read().unsigned(TableMap.ID_BYTES), new TableMap(event.read()));
        }
    }

    private void rows(Event event, BinlogListener listener) {
        var kind = RowsEvent.kindOf(event.type());
        if (kind == null) {
            return;
        }
        var in = event.read();
        var table = tables.get(in.unsigned(TableMap.ID_BYTES));
        if (table == null || place != Place.INSIDE) {
            throw new TarnException(
                    ErrorCode.CHANGE_NOT_REPLICABLE,
                    "the rows at %s belong to a transaction that began before the job's position. Start from the beginning of a transaction."
                            .formatted(moment().place()));
        }
        savepoints.add(RowsEvent.parse(event, kind, table, in), hearer(listener));
    }

    private void query(QueryEvent query, BinlogListener listener) {
        var control = CONTROL.matcher(query.text());
        switch (control.matches() ? control.group(1) : "") {
            case "BEGIN", "XA END " -> place = Place.INSIDE;
            case "COMMIT" -> end(false, listener);
            case "ROLLBACK" -> end(true, listener);
            case "SAVEPOINT " -> savepoints.set(control.group(2));
            case "ROLLBACK TO " -> savepoints.rollBackTo(control.group(2), hearer(listener));
            case "XA START " -> beginXa();
            case "XA COMMIT " -> commitXa(control.group(2).strip().toLowerCase(Locale.ROOT), listener);
            case "XA ROLLBACK " -> {
                prepared.rollBack(control.group(2).strip().toLowerCase(Locale.ROOT));
                end(false, listener);
            }
            default -> {
                query.statement(source).ifPresent(hearer(listener)::statement);
                if (place != Place.INSIDE) {
                    end(false, listener);
                }
            }
        }
    }

    private void beginXa() {
        place = Place.INSIDE;
        if (xa == Xa.AT_COMMIT) {
            recording = prepared.begin(transactionStart());
        }
    }

    private void prepare(ByteCursor in, BinlogListener listener) {
        boolean onePhase = in.u8() != 0;
        int format = in.i32();
        int globalLength = in.i32();
        int branchLength = in.i32();
        var hex = HexFormat.of();
        var id = "x'%s',x'%s',%d"
                .formatted(hex.formatHex(in.copy(globalLength)), hex.formatHex(in.copy(branchLength)), format);
        justPrepared = id;
        savepoints.end(false, hearer(listener));
        if (recording != null) {
            prepared.prepare(id, recording);
            recording = null;
        }
        if (onePhase) {
            commitXa(id, listener);
        } else {
            end(false, listener);
        }
    }

    private void commitXa(String id, BinlogListener listener) {
        if (xa == Xa.AT_COMMIT) {
            prepared.commit(id, transactionStart(), listener);
        }
        end(false, listener);
    }

    private void end(boolean rolledBack, BinlogListener listener) {
        savepoints.end(rolledBack, hearer(listener));
        recording = null;
        place = Place.BETWEEN_TRANSACTIONS;
        transactions++;
    }

    private BinlogListener hearer(BinlogListener listener) {
        return recording == null ? listener : recording;
    }

    private Position transactionStart() {
        return new Position(source.server().identity(), events.file(), startOffset, null, 0);
    }
}
