package io.tarn.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.tarn.e2e.rig.Commands;
import io.tarn.e2e.rig.Python;
import io.tarn.e2e.rig.Rig;
import io.tarn.e2e.rig.TarnProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest {
    private static final String READ_WITH_PYICEBERG = """
            import os
            from pyiceberg.catalog.rest import RestCatalog
            keys = {"s3.access-key-id": "tarn", "s3.secret-access-key": os.environ["S3_SECRET"]}
            catalog = RestCatalog("tarn", uri=os.environ["TARN_CATALOG_URL"], token=os.environ["TARN_TOKEN"], **keys)
            for name in catalog.list_tables("iceberg_job_demo_db"):
                table = catalog.load_table(name)
                print(name[-1], table.scan().to_arrow().num_rows, [str(f.transform) for f in table.spec().fields])
            """;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void demoAgreesWithMysqlTwiceAndPyIcebergReadsItsTables(boolean minio) throws IOException {
        try (TarnProcess tarn = new TarnProcess(Rig.newFolder("demo")).throughScript()) {
            String first = (minio ? tarn.run("demo", "--exit", "--minio") : tarn.run("demo", "--exit")).succeeded();
            assertThat(first)
                    .containsPattern("users +1000 +1000 +same")
                    .containsPattern("orders +10000 +10000 +same")
                    .containsPattern("Delay .*: \\d+\\.\\d+ s")
                    .contains("order_metrics by status: same")
                    .contains(minio ? "s3://tarn-demo" : "file://" + tarn.home(), "mysql://127.0.0.1:")
                    .doesNotContain("DIFFERENT", "ERROR", tarn.token())
                    // That one warning depends on how busy the machine is.
                    .doesNotContainPattern("WARN(?! +BlockedThreadChecker)");

            tarn.start("Try, in another terminal", minio ? new String[] {"demo", "--minio"} : new String[] {"demo"});
            ProcessBuilder python = Python.against(tarn, "-c", READ_WITH_PYICEBERG);
            python.environment()
                    .put("S3_SECRET", minio ? Files.readString(tarn.home().resolve("demo/minio/password")) : "");

            assertThat(Commands.run(python).succeeded().lines())
                    .contains(
                            "users " + lastCount(tarn, "users") + " ['month', 'identity']",
                            "products " + lastCount(tarn, "products") + " ['identity']",
                            "orders " + lastCount(tarn, "orders") + " ['month', 'identity']",
                            "user_sessions " + lastCount(tarn, "user_sessions") + " ['day']");
        }
    }

    /** The rows that MySQL has, as the demo last printed. */
    private static String lastCount(TarnProcess tarn, String table) {
        return Pattern.compile("(?m)^ +" + table + " +(\\d+) ")
                .matcher(tarn.log())
                .results()
                .toList()
                .getLast()
                .group(1);
    }
}
