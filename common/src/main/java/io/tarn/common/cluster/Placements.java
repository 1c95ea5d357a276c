package io.tarn.common.cluster;

import static java.util.stream.Collectors.toMap;

import io.tarn.common.bus.Unit;
import io.tarn.common.state.Sql;
import java.util.Map;
import java.util.Optional;

/** Which member has which unit, in PostgreSQL. A row goes when its member gives it up, or with the member's own row. */
final class Placements {
    /** @param term differs each time a unit is placed, even with the same member */
    record Placed(String member, long term) {}

    private final Sql sql;
    private final String member;

    Placements(Sql sql, String member) {
        this.sql = sql;
        this.member = member;
    }

    /** Gives the unit to the member that has the fewest of its kind, unless it has an owner. Empty if none takes the kind. */
    Optional<String> ownerOf(Unit unit) {
        return sql.first("SELECT place($1, $2)", unit.kind(), unit.name()).map(row -> row.getString(0));
    }

    Map<String, Placed> of(String kind) {
        return sql.query("SELECT name, member, term FROM placements WHERE kind = $1", kind).stream()
                .collect(toMap(row -> row.getString(0), row -> new Placed(row.getString(1), row.getLong(2))));
    }

    boolean isMine(Placed placed) {
        return placed.member().equals(member);
    }

    /** Empty unless the unit is this member's. */
    Optional<Long> term(Unit unit) {
        return sql.first(
                        "SELECT term FROM placements WHERE kind = $1 AND name = $2 AND member = $3",
                        unit.kind(),
                        unit.name(),
                        member)
                .map(row -> row.getLong(0));
    }

    /** How many units this member should give up, so that no two members differ by more than one. */
    int surplus(String kind) {
        var counts = sql.query("SELECT id, units FROM takers WHERE kind = $1 AND responsive", kind).stream()
                .collect(toMap(row -> row.getString(0), row -> row.getLong(1)));
        long mine = counts.getOrDefault(member, 0L);
        var all = counts.values().stream().mapToLong(Long::longValue).summaryStatistics();
        return mine == 0 || mine < all.getMin() + 2
                ? 0
                : (int) Math.max(1, mine - Math.ceilDiv(all.getSum(), all.getCount()));
    }

    void giveUp(Unit unit) {
        sql.update(
                "DELETE FROM placements WHERE kind = $1 AND name = $2 AND member = $3",
                unit.kind(),
                unit.name(),
                member);
    }

    /** In one statement, so that a member which has lost the unit can never fence off its successor. */
    Optional<Long> claim(Unit unit) {
        return sql.first("""
                        INSERT INTO leases (name, token)
                        SELECT $4, 1 FROM (SELECT FROM placements WHERE kind = $1 AND name = $2 AND member = $3 FOR SHARE) mine
                        ON CONFLICT (name) DO UPDATE SET token = leases.token + 1 RETURNING token""", unit.kind(), unit.name(), member, unit.toString()).map(row -> row.getLong(0));
    }
}
