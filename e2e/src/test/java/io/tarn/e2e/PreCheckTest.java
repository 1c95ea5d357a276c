package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tarn.common.job.SourceEndpoints;
import io.tarn.common.json.Json;
import io.tarn.e2e.rig.Job;
import io.tarn.e2e.rig.Mysql;
import io.tarn.e2e.rig.Rig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Each finding comes with what mends it. */
class PreCheckTest {
    @Test
    void theRemediesOfAReportMakeItPass() {
        var server = Rig.mysql();
        var source = server.newDatabase("CREATE TABLE keyless (n INT)");
        var user = Rig.newName("bare");
        source.execute("CREATE USER %s@localhost IDENTIFIED BY '%s'".formatted(user, Mysql.PASSWORD));
        var login = new HashMap<>(server.connectionDefinition());
        login.put("user", user);
        var api = Rig.tarn().api();
        api.put("connections", user, login);

        var mended = new ArrayList<String>();
        for (var failure = firstFailure(user); failure.isPresent() && mended.size() < 5; failure = firstFailure(user)) {
            mended.add(failure.get().check());
            source.execute(failure.get().remedy().replace("your_database", source.name()));
        }

        assertThat(mended).containsExactly("REPLICATION CLIENT", "REPLICATION SLAVE", "SELECT");
        assertThat(report(user).findings())
                .filteredOn(finding -> finding.outcome() == SourceEndpoints.Outcome.WARNING)
                .singleElement()
                .satisfies(finding -> assertThat(finding.detail()).contains(source.name() + ".keyless"));
        api.put("jobs", user, Map.of("source", user, "database", source.name()));
        try (var job = new Job(Rig.tarn(), user, source)) {
            job.assertLakeEqualsMysql();
        }
    }

    @Test
    void aServerThatLogsPartialRowsIsRefused() {
        var source =
                Rig.mysql().newDatabase("CREATE TABLE t (id INT PRIMARY KEY)", "SET GLOBAL binlog_row_image = MINIMAL");
        try {
            assertThatThrownBy(() -> Rig.tarn().replicate(source))
                    .hasMessageContainingAll("BINLOG_SETTINGS", "binlog_row_image = 'FULL'");
        } finally {
            source.execute("SET GLOBAL binlog_row_image = FULL");
        }
    }

    private static Optional<SourceEndpoints.Finding> firstFailure(String connection) {
        return report(connection).findings().stream()
                .filter(finding -> finding.outcome() == SourceEndpoints.Outcome.FAILURE)
                .findFirst();
    }

    private static SourceEndpoints.Report report(String connection) {
        return Json.MAPPER.convertValue(
                Rig.tarn().api().call("POST", "/connections/" + connection + "/test", null),
                SourceEndpoints.Report.class);
    }
}
