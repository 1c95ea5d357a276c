package io.tarn.common.service;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;

/** How full the disks are on which this process writes. */
public final class Disks {
    private Disks() {}

    public static void measure(ServiceContext services) {
        var settings = services.settings();
        measure("home", settings.home(), services.metrics());
        if (settings.warehouse().isLocal()) {
            measure(
                    "warehouse",
                    Path.of(settings.warehouse().location().substring("file://".length())),
                    services.metrics());
        }
    }

    private static void measure(String label, Path folder, MeterRegistry metrics) {
        Gauge.builder("tarn.disk.free.bytes", folder.toFile()::getUsableSpace)
                .description("Space left on the folder's disk")
                .tag("folder", label)
                .register(metrics);
        Gauge.builder("tarn.disk.size.bytes", folder.toFile()::getTotalSpace)
                .description("The size of the folder's disk")
                .tag("folder", label)
                .register(metrics);
    }
}
