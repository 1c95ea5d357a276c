package io.tarn.common.cluster;

import io.tarn.common.problem.ErrorCode;
import io.tarn.common.problem.TarnException;
import io.tarn.common.state.SecretCipher;
import io.tarn.common.state.Sql;
import io.tarn.common.warehouse.Warehouse;
import io.vertx.sqlclient.Row;
import java.util.UUID;

/** What a process takes over from the members before it, once it is known to fit them. */
record Admission(String warehouseMark, BusKey busKey, String encryptedBusKey) {
    /** Raise it when a release changes what a message holds or means. */
    static final int BUS_VERSION = 2;

    /** One process at a time is admitted, until its transaction ends. */
    static Admission request(Sql transaction, Warehouse warehouse, SecretCipher cipher) {
        transaction.execute("SET LOCAL lock_timeout = 0");
        transaction.execute("SELECT 1 FROM pg_advisory_xact_lock(hashtext('tarn members'))");
        if (transaction
                .first(
                        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'tarn'")
                .isPresent()) {
            throw new TarnException(
                    ErrorCode.UNAVAILABLE, "a Tarn that is no member of the cluster uses this database. Stop it.");
        }
        // Quiet members count too, since they may only have been without PostgreSQL.
        var others = transaction.query("SELECT *, %s AS alive FROM members ORDER BY seen DESC".formatted(Roster.ALIVE));
        var alive = others.stream().filter(row -> row.getBoolean("alive")).toList();
        alive.forEach(Admission::requireVersion);
        var mark = others.isEmpty()
                ? UUID.randomUUID().toString()
                : others.getFirst().getString("warehouse_mark");
        var key = others.stream()
                .flatMap(row -> cipher.tryToDecrypt(row.getString("bus_key")).stream()
                        .map(secret -> new BusKey(row.getString("certificate"), secret)))
                .findFirst();
        if (alive.isEmpty()) {
            WarehouseMark.write(warehouse, mark);
        } else if (key.isEmpty()) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "TARN_SECRET_KEY is not the one that the other members have. Give all the same.");
        } else {
            WarehouseMark.require(warehouse, mark);
        }
        var busKey = key.orElseGet(BusKey::generate);
        return new Admission(mark, busKey, cipher.encrypt(busKey.key()));
    }

    private static void requireVersion(Row member) {
        if (member.getInteger("bus_version") != BUS_VERSION) {
            throw new TarnException(
                    ErrorCode.CONFLICT,
                    "the cluster speaks bus version %d, and this Tarn %d. Stop all members, then start them on one release."
                            .formatted(member.getInteger("bus_version"), BUS_VERSION));
        }
    }
}
