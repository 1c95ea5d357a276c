import type { ReactNode } from "react";
import { useGet } from "../api/hooks";
import type { Column, Rows } from "../api/types";
import { bytes, count } from "../format";
import { Columns, Grid } from "../parts/Grid";
import { ListAt } from "../parts/List";
import { Loaded } from "../parts/Loaded";
import { Facts, Panels } from "../parts/layout";

interface ClickHouseTable {
  name: string;
  engine: string;
  order_by: string;
  rows?: number;
  bytes?: number;
  columns: Column[];
}

export function ClickHouseTables({ url, link }: { url: string; link: (name: string) => ReactNode }) {
  return (
    <ListAt<ClickHouseTable>
      url={url}
      empty="It has no tables. Gold layers, loads and mirrors make them."
      search={({ name }) => name}
      columns={[
        ["Table", ({ name }) => link(name)],
        ["Engine", ({ engine }) => engine],
        ["Rows", ({ rows }) => count(rows), "right"],
        ["Size", (table) => bytes(table.bytes), "right"],
      ]}
    />
  );
}

export function ClickHouseTableView({ url }: { url: string }) {
  const sample = useGet<Rows>(`${url}/rows?limit=25`);
  return (
    <Loaded query={useGet<ClickHouseTable>(url)}>
      {(table) => (
        <>
          <Facts
            of={{
              Engine: table.engine,
              "Sorted by": table.order_by || "–",
              Rows: count(table.rows),
              Size: bytes(table.bytes),
            }}
          />
          <Panels
            of={{
              Rows: <Loaded query={sample}>{(rows) => <Grid of={rows} />}</Loaded>,
              Schema: <Columns of={table.columns} />,
            }}
          />
        </>
      )}
    </Loaded>
  );
}
