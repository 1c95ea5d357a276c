package io.tarn.cdc.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tarn.cdc.ddl.LoggedStatement;
import io.tarn.cdc.source.Source;
import io.tarn.cdc.type.ByteCursor;
import io.tarn.cdc.type.Collation;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** A statement as the binlog holds it: in the character set of the client that sent it, with that session's settings. */
final class QueryEvent {
    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARACTER_SETS = 4;
    private static final int TIME_ZONE = 5;
    private static final int CATALOG = 6;
    private static final int TIME_NAMES = 7;
    private static final int DATABASE_COLLATION = 8;
    private static final int UPDATED_TABLES = 9;
    private static final int INVOKER = 11;
    private static final int UPDATED_DATABASES = 12;
    private static final int MICROSECONDS = 13;
    private static final int EXPLICIT_TIMESTAMP_DEFAULTS = 16;
    private static final int MARIADB_MICROSECONDS = 128;
    private static final int MARIADB_XID = 129;
    private static final int MARIADB_ALTER_PHASE = 130;
    private static final int ALTER_STARTED_OR_ROLLED_BACK = 2 | 8;
    private static final int THREAD_SPECIFIC = 4;
    private static final int TOO_MANY_DATABASES = 254;
    private static final int MARIADB_EXPLICIT_TIMESTAMP_DEFAULTS = 1 << 24;
    private static final int LOAD_FIELDS = 13;

    private final ByteCursor settings;
    private final String defaultDatabase;
    private final ByteCursor bytes;
    private final boolean threadSpecific;
    private boolean takesEffect = true;
    private final Set<String> databases = new HashSet<>();
    private boolean usesAnyDatabase;
    private long sqlMode;
    private int flags;
    private int clientCollation;
    private boolean explicitTimestampDefaults = true;

    QueryEvent(Event event) {
        threadSpecific = (event.flags() & THREAD_SPECIFIC) != 0;
        var in = event.read();
        in.skip(2 * Integer.BYTES);
        int databaseLength = in.u8();
        in.skip(Short.BYTES);
        int settingsLength = in.u16();
        in.skip(event.type() == EventType.EXECUTE_LOAD_QUERY ? LOAD_FIELDS : 0);
        settings = in.slice(settingsLength);
        defaultDatabase = in.text(databaseLength);
        in.skip(1);
        bytes = event.type() == EventType.COMPRESSED_QUERY ? Event.inflate(in) : in;
    }

    /** Right for statements that the server wrote itself, and for any in ASCII. */
    String text() {
        return new String(bytes.bytes(), bytes.position(), bytes.remaining(), UTF_8);
    }

    /** Empty for the first of the two events that MariaDB logs for one ALTER under {@code binlog_alter_two_phase}. */
    Optional<LoggedStatement> statement(Source source) {
        while (settings.remaining() > 0) {
            readSetting();
        }
        if (!takesEffect) {
            return Optional.empty();
        }
        var text = text();
        if (!text.chars().allMatch(character -> character < 0x80)) {
            for (var collation : source.rows(
                    "SELECT collation_name FROM information_schema.collations WHERE id = ?", clientCollation)) {
                text = source.characterSets()
                        .decode(
                                Arrays.copyOfRange(bytes.bytes(), bytes.position(), bytes.limit()),
                                Collation.named(requireNonNull(collation.getFirst())));
            }
        }
        return Optional.of(new LoggedStatement(
                text,
                defaultDatabase,
                sqlMode,
                source.server().isMariadb()
                        ? (flags & MARIADB_EXPLICIT_TIMESTAMP_DEFAULTS) != 0
                        : explicitTimestampDefaults,
                threadSpecific,
                database -> usesAnyDatabase || databases.contains(database)));
    }

    private String zeroTerminated() {
        int length = 0;
        while (settings.bytes()[settings.position() + length] != 0) {
            length++;
        }
        return settings.slice(length + 1).text(length);
    }

    /** Settings have no lengths, so an unknown one ends the list. Servers add new ones last. */
    private void readSetting() {
        switch (settings.u8()) {
            case FLAGS -> flags = settings.i32();
            case SQL_MODE -> sqlMode = settings.i64();
            case CHARACTER_SETS ->
                clientCollation = settings.slice(3 * Short.BYTES).u16();
            case EXPLICIT_TIMESTAMP_DEFAULTS -> explicitTimestampDefaults = settings.u8() != 0;
            case AUTO_INCREMENT -> settings.skip(Integer.BYTES);
            case TIME_ZONE, CATALOG -> settings.skip(settings.u8());
            case TIME_NAMES, DATABASE_COLLATION -> settings.skip(Short.BYTES);
            case UPDATED_TABLES, MARIADB_XID -> settings.skip(Long.BYTES);
            case MICROSECONDS, MARIADB_MICROSECONDS -> settings.u24();
            case MARIADB_ALTER_PHASE ->
                takesEffect = (settings.slice(settings.remaining()).u8() & ALTER_STARTED_OR_ROLLED_BACK) == 0;
            case INVOKER -> {
                settings.skip(settings.u8());
                settings.skip(settings.u8());
            }
            case UPDATED_DATABASES -> {
                int count = settings.u8();
                usesAnyDatabase = count == TOO_MANY_DATABASES;
                for (int left = usesAnyDatabase ? 0 : count; left > 0; left--) {
                    databases.add(zeroTerminated());
                }
            }
            default -> settings.skip(settings.remaining());
        }
    }
}
