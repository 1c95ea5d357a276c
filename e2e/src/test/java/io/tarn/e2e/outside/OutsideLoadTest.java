package io.tarn.e2e.outside;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Load;
import io.tarn.e2e.rig.Rig;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OutsideLoadTest {
    @Test
    void loadFollowsAnotherEnginesAppendsAndDeletesOfBothKinds() throws IOException {
        var api = Rig.tarn().api();
        try (var partner = new Partner();
                var load = new Load(Rig.tarn())) {
            api.put("connections", "followed", partner.definition(Map.of()));
            var table = partner.people("crm.eu.people");
            Partner.append(table, 1, "Ada", 2, "Bo", 3, "Cy");
            load.define(
                            "from: {connection: followed, table: crm.eu.people}\ninto: {connection: clickhouse, table: '@.t', create: true}\nkey: id")
                    .sync();

            Partner.deleteFirstRow(table);
            Partner.append(table, 4, "Di");
            assertThat(load.sync().rows()).isEqualTo(4);
            Partner.deleteWhere(table, "id", 2);
            Partner.append(table, 2, "Bob");
            load.sync();
            Partner.compact(table);

            assertThat(load.sync().rows()).isEqualTo(5);
            assertThat(api.sql(load.named("SELECT * FROM @.t ORDER BY id")).text())
                    .hasToString("[[2, Bob], [3, Cy], [4, Di]]");
        }
        api.delete("connections", "followed");
    }
}
