import { Breadcrumbs } from "@mantine/core";
import { useParams } from "react-router";
import { path, quoteName } from "../api/client";
import { useConnections, useGet } from "../api/hooks";
import type { Column, Rows } from "../api/types";
import { bytes, count } from "../format";
import { Columns, Grid, List, ListAt } from "../parts/List";
import { Loaded } from "../parts/Loaded";
import { Facts, Page, Panels, TextLink } from "../parts/layout";
import { LakeTablePage } from "./LakeTablePage";
import { Sample } from "./Sample";

interface ClickHouseTable {
  engine: string;
  order_by: string;
  rows?: number;
  bytes?: number;
  columns: Column[];
}

export function Browse() {
  const { connection, database, table } = useParams();
  const steps = [connection, database, table].filter((step) => step !== undefined);
  const pageOf = (...names: string[]) => ["/browse", ...names.map(encodeURIComponent)].join("/");
  const link = (name: string) => <TextLink to={pageOf(...steps, name)}>{name}</TextLink>;
  const connections = useConnections("iceberg", "clickhouse");
  const type = connections.typeOf(connection);
  const databases = path`/connections/${connection ?? ""}/databases`;
  const tables = databases + path`/${database ?? ""}/tables`;
  return (
    <>
      <Breadcrumbs mb="sm" fz="sm">
        {steps.map((_, depth) => (
          <TextLink key={pageOf(...steps.slice(0, depth))} to={pageOf(...steps.slice(0, depth))}>
            {steps[depth - 1] ?? "Browse"}
          </TextLink>
        ))}
      </Breadcrumbs>
      {connection === "lake" && database && table ? (
        <LakeTablePage namespace={database} name={table} />
      ) : (
        <Page title={steps.at(-1) ?? "Browse"}>
          {!connection && (
            <List
              items={connections.names}
              empty=""
              columns={[
                ["Connection", link],
                ["Type", connections.typeOf],
              ]}
            />
          )}
          {connection && !database && (
            <ListAt<string>
              url={databases}
              empty="There is nothing here yet. Jobs, layers and loads make tables."
              columns={[[type === "iceberg" ? "Namespace" : "Database", link]]}
            />
          )}
          {database && !table && (
            <ListAt<{ name: string }>
              url={tables}
              empty="It has no tables."
              search={({ name }) => name}
              columns={[["Table", ({ name }) => link(name)]]}
            />
          )}
          {table && type === "clickhouse" && <ClickHouseTableView url={tables + path`/${table}`} />}
          {table && type === "iceberg" && <Sample table={quoteName(...steps)} />}
        </Page>
      )}
    </>
  );
}

function ClickHouseTableView({ url }: { url: string }) {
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
