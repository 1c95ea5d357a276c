package io.tarn.e2e.rig;

import io.tarn.cli.tool.Tool;
import java.util.List;
import java.util.Map;

/** Python with PyIceberg, a reader that shares no code with Tarn. */
public final class Python {
    private Python() {}

    /** Its environment says where the Tarn is: {@code TARN_URL}, {@code TARN_CATALOG_URL} and {@code TARN_TOKEN}. */
    public static ProcessBuilder against(TarnProcess tarn, String... arguments) {
        ProcessBuilder python =
                new ProcessBuilder(Tool.PYICEBERG.folder().resolve("python").toString(), "-I");
        python.command().addAll(List.of(arguments));
        python.environment()
                .putAll(Map.of(
                        "TARN_URL",
                        tarn.url(),
                        "TARN_CATALOG_URL",
                        tarn.catalogUrl(),
                        "TARN_TOKEN",
                        tarn.token(),
                        "AWS_EC2_METADATA_DISABLED",
                        "true",
                        "LC_ALL",
                        "C.UTF-8"));
        return python;
    }
}
