package io.tarn.cdc.binlog;

import static java.util.Objects.requireNonNull;

import io.tarn.cdc.source.Source;
import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place between two transactions in a server's binlog.
 *
 * @param server whose file and offset these are
 * @param gtids all transactions before this place, if the server has GTIDs
 * @param fileCreatedAt tells the file from a later one of the same name; 0 if not known
 */
public record Position(
        String server, String file, long offset, @Nullable String gtids, long fileCreatedAt) {
    static final int FIRST_EVENT = 4;

    private static final int OFFSET_BITS = 40;
    private static final Pattern FILE_AND_OFFSET = Pattern.compile("(\\S+\\.\\d{1,7}):(\\d{1,12})");
    private static final Pattern GTID_SET = Pattern.compile(
            "[0-9a-fA-F-]{36}(:\\w+(-\\d+)?)+(\\s*,\\s*[0-9a-fA-F-]{36}(:\\w+(-\\d+)?)+)*|\\d+-\\d+-\\d+(,\\d+-\\d+-\\d+)*");

    /** The end of the binlog. Its last transactions may not be visible to readers yet. */
    public static Position head(Source source) {
        var status = source.firstRow(source.server().binlogStatusStatement());
        var file = status.get("File");
        if (file == null) {
            throw new TarnException(
                    ErrorCode.BINLOG_DISABLED,
                    "the source has log_bin=OFF. Restart MySQL with --log-bin, or use the mode full_refresh.");
        }
        var gtids = source.server().hasGtids() ? status.get("Executed_Gtid_Set") : null;
        return new Position(
                source.server().identity(), file, Long.parseLong(requireNonNull(status.get("Position"))), gtids, 0);
    }

    /** Where a job starts, as its {@code start_from} says: {@code now}, {@code FILE:OFFSET} or a GTID set. */
    public static Position start(Source source, @Nullable String text) {
        var server = source.server();
        if (text == null || text.equalsIgnoreCase("now")) {
            return head(source).withMariadbGtids(source);
        }
        var place = FILE_AND_OFFSET.matcher(text.strip());
        if (place.matches()) {
            return new Position(server.identity(), place.group(1), Long.parseLong(place.group(2)), null, 0)
                    .withMariadbGtids(source);
        }
        if (server.hasGtids() && GTID_SET.matcher(text.strip()).matches()) {
            return new Position(server.identity(), "", 0, text.strip(), 0);
        }
        throw TarnException.invalid(
                "cannot start from '%s'. Give now, a file and position like binlog.000042:157, or a GTID set if the source has gtid_mode=ON."
                        .formatted(text));
    }

    /** One number that orders places in the binlog of one server. */
    public long mark() {
        return markOf(file) + offset;
    }

    /** The same place, for a reader that stays on this server. */
    public Position withoutGtids() {
        return new Position(server, file, offset, null, fileCreatedAt);
    }

    @Override
    public String toString() {
        return gtids == null || gtids.isEmpty() ? file + ":" + offset : gtids;
    }

    static long markOf(String file) {
        return file.isEmpty() ? 0 : Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << OFFSET_BITS;
    }

    // MariaDB works these out by reading the file, so it is asked only when they are needed.
    private Position withMariadbGtids(Source source) {
        return source.server().isMariadb()
                ? new Position(
                        server,
                        file,
                        offset,
                        source.rows("SELECT BINLOG_GTID_POS(?, ?)", file, offset)
                                .getFirst()
                                .getFirst(),
                        0)
                : this;
    }
}
