import { LineChart } from "@mantine/charts";
import { SimpleGrid, Text } from "@mantine/core";
import { useGet } from "../api/hooks";
import type { JobPoint } from "../api/types";
import { compact, duration, time } from "../format";
import { Section } from "../parts/layout";

const CHARTS = [
  {
    title: "Rows per second, last hour",
    format: compact,
    series: [
      { name: "changes_per_second", label: "Changes", color: "cyan.6" },
      { name: "snapshot_rows_per_second", label: "Snapshot", color: "grape.5" },
    ],
  },
  { title: "Lag, last hour", format: duration, series: [{ name: "lag_seconds", label: "Lag", color: "orange.6" }] },
];

export default function JobCharts({ url }: { url: string }) {
  const history = useGet<JobPoint[]>(`${url}/history?period=1h`, { live: true }).data ?? [];
  const points = history.map((point) => ({ ...point, at: time(point.at).slice(-8) }));
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} spacing="sm">
      {CHARTS.map(({ title, format, series }) => (
        <Section key={title} title={title}>
          {points.length < 2 ? (
            <Text size="sm" c="dimmed" h={170}>
              The chart starts after a few seconds of running.
            </Text>
          ) : (
            <LineChart
              h={170}
              data={points}
              dataKey="at"
              series={series}
              valueFormatter={format}
              withDots={false}
              withLegend
              legendProps={{ height: 36 }}
              curveType="linear"
              xAxisProps={{ minTickGap: 40 }}
            />
          )}
        </Section>
      ))}
    </SimpleGrid>
  );
}
