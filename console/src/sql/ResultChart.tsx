import { BarChart, LineChart } from "@mantine/charts";
import { Text } from "@mantine/core";
import type { Rows } from "../api/types";
import { cellText, compact } from "../format";
import { isNumeric } from "../parts/Grid";
import { Empty } from "../parts/layout";

const COLOURS = ["cyan.6", "orange.6", "grape.5", "green.6", "indigo.5"];
const MOST_POINTS = 1000;

/** The numbers of a result against its first column: lines over time, and bars otherwise. */
export function ResultChart({ of: { columns, rows } }: { of: Rows }) {
  const series = columns
    .flatMap(({ name, type }, index) => (index > 0 && isNumeric(type) ? { name: `c${index}`, label: name, index } : []))
    .slice(0, COLOURS.length)
    .map((each, place) => ({ ...each, color: COLOURS[place] }));
  if (series.length === 0) return <Empty>A chart needs labels in the first column, and numbers in a later one.</Empty>;
  const data = rows.slice(0, MOST_POINTS).map((row) => ({
    label: cellText(row[0]),
    ...Object.fromEntries(series.map(({ name, index }) => [name, row[index] === null ? null : Number(row[index])])),
  }));
  const chart = { h: 340, data, dataKey: "label", series, withLegend: true, yAxisProps: { tickFormatter: compact } };
  return (
    <>
      {columns[0]?.type.includes("Date") ? <LineChart {...chart} curveType="linear" /> : <BarChart {...chart} />}
      {rows.length > MOST_POINTS && (
        <Text size="sm" c="dimmed">
          The chart has the first {MOST_POINTS} rows.
        </Text>
      )}
    </>
  );
}
