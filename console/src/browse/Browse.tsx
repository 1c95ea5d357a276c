import { Breadcrumbs } from "@mantine/core";
import { useParams } from "react-router";
import { path, quoteName } from "../api/client";
import { useConnections } from "../api/hooks";
import { List, ListAt } from "../parts/List";
import { Page, TextLink } from "../parts/layout";
import { ClickHouseTables, ClickHouseTableView } from "./ClickHouseTables";
import { LakeTablePage, Writer } from "./LakeTablePage";
import { Sample } from "./Sample";

export function Browse() {
  const { connection, database, table } = useParams();
  const steps = [connection, database, table].filter((step) => step !== undefined);
  const pageOf = (...names: string[]) => ["/browse", ...names.map(encodeURIComponent)].join("/");
  const link = (name: string) => <TextLink to={pageOf(...steps, name)}>{name}</TextLink>;
  const connections = useConnections("iceberg", "clickhouse");
  const type = connections.typeOf(connection);
  const isLake = connection === "lake";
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
      {isLake && database && table ? (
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
          {database && !table && type === "clickhouse" && <ClickHouseTables url={tables} link={link} />}
          {database && !table && type === "iceberg" && (
            <ListAt<{ name: string; writer?: string }>
              url={isLake ? path`/namespaces/${database}/tables` : tables}
              empty="It has no tables. Jobs and silver layers make them."
              search={({ name }) => name}
              columns={[
                ["Table", ({ name }) => link(name)],
                [isLake && "Written by", ({ writer }) => isLake && <Writer of={writer} />],
              ]}
            />
          )}
          {table && type === "clickhouse" && <ClickHouseTableView url={tables + path`/${table}`} />}
          {table && type === "iceberg" && <Sample table={quoteName(...steps)} />}
        </Page>
      )}
    </>
  );
}
