package io.tarn.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.tarn.cli.client.TextTable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The medians of all runs, and how Tarn compares with each peer. */
final class Report {
    private static final List<String> HEADER =
            List.of("WORKLOAD", "PHASE", "SYSTEM", "ROWS", "SECONDS", "ROWS/S", "CPU S", "TARN'S SPEED", "TARN'S CPU");

    private Report() {}

    static String of(List<Measurement> measurements) {
        List<Measurement> medians = measurements.stream()
                .collect(groupingBy(
                        run -> List.of(run.workload(), run.phase(), run.system()), LinkedHashMap::new, toList()))
                .values()
                .stream()
                .map(Report::median)
                .sorted(Comparator.comparing(Measurement::workload).thenComparing(Measurement::phase))
                .toList();
        return TextTable.of(
                HEADER, medians.stream().map(median -> row(median, medians)).toList());
    }

    private static List<String> row(Measurement measured, List<Measurement> all) {
        List<String> ratios = all.stream()
                .filter(tarn -> tarn.system().equals(Measurement.TARN) && !tarn.equals(measured))
                .filter(tarn -> tarn.workload() == measured.workload() && tarn.phase() == measured.phase())
                .findFirst()
                .map(tarn -> List.of(
                        times(tarn.rowsPerSecond() / measured.rowsPerSecond()),
                        times(tarn.cpuSeconds() / measured.cpuSeconds())))
                .orElse(List.of("", ""));
        return Stream.concat(measured.cells().stream(), ratios.stream()).toList();
    }

    private static String times(double ratio) {
        return String.format(Locale.ROOT, "%.2fx", ratio);
    }

    private static Measurement median(List<Measurement> runs) {
        Measurement first = runs.getFirst();
        return new Measurement(
                first.workload(),
                first.phase(),
                first.system(),
                first.rows(),
                median(runs, Measurement::seconds),
                median(runs, Measurement::cpuSeconds));
    }

    static <T> double median(List<T> runs, ToDoubleFunction<T> figure) {
        double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
