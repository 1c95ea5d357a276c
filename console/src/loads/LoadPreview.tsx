import { Code } from "@mantine/core";
import type { BadRecord, Preview } from "../api/types";
import { Columns, Grid } from "../parts/Grid";
import { List, type ListColumn, Unbroken } from "../parts/List";
import { Panels } from "../parts/layout";

export const BAD_RECORD_COLUMNS: ListColumn<BadRecord>[] = [
  ["Where", (bad) => bad.origin],
  ["Why", (bad) => bad.reason],
  ["Record", (bad) => <Unbroken>{bad.record}</Unbroken>],
];

export function LoadPreview({ of }: { of: Preview }) {
  const bad = of.bad_records ?? [];
  return (
    <Panels
      of={{
        Rows: <Grid of={of} />,
        "Source columns": <Columns of={of.source} />,
        [`Bad records: ${bad.length}`]: bad.length > 0 && <List items={bad} columns={BAD_RECORD_COLUMNS} empty="" />,
        "New table": of.create_table && <Code block>{of.create_table}</Code>,
      }}
    />
  );
}
