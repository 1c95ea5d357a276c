import { Alert, Code } from "@mantine/core";
import type { Layer, Refresh } from "../api/types";
import { Sample } from "../browse/Sample";
import { count, duration, time } from "../format";
import { Action } from "../parts/Action";
import { Events } from "../parts/Events";
import { List, ListAt, Unbroken } from "../parts/List";
import { Empty, Facts, Panels, sqlPage, TextLink } from "../parts/layout";
import { DefinitionText, HEALTH_COLUMNS, ResourceList, ResourcePage } from "../parts/ResourcePage";
import { Comparison } from "./Comparison";

export function Layers() {
  return (
    <ResourceList<Layer>
      kind="layer"
      title="Layers"
      empty="A layer is a table that Tarn derives from the lake and keeps current. Start with New layer."
      columns={[
        ["Kind", ({ definition }) => definition.kind],
        ["Table", ({ definition }) => definition.table],
        ["Last refresh", ({ status }) => time(status.last_refresh?.at)],
        ...HEALTH_COLUMNS,
      ]}
    />
  );
}

export function LayerPage() {
  return (
    <ResourcePage<Layer>
      kind="layer"
      deleting="The layer stops, and its table is no longer kept current."
      actions={(_, url) => (
        <>
          <Action url={`${url}/refresh`} done="The layer reflects its inputs.">
            Refresh now
          </Action>
          <Action url={`${url}/refresh?full=true`} done="The layer has been built anew.">
            Rebuild
          </Action>
        </>
      )}
    >
      {({ definition, status }, url) => (
        <>
          {status.warnings?.map((warning) => (
            <Alert key={warning} color="orange">
              {warning}
            </Alert>
          ))}
          <Facts
            of={{
              Table: (
                <TextLink to={sqlPage(`SELECT * FROM ${definition.table} LIMIT 100`)}>{definition.table}</TextLink>
              ),
              Kind: definition.kind,
              Lag: duration(status.lag_seconds),
              "Last refresh": time(status.last_refresh?.at),
            }}
          />
          <Panels
            of={{
              Rows:
                !status.last_refresh && /waiting|refreshing/.test(status.state) ? (
                  <Empty>The rows show here once the layer is built.</Empty>
                ) : (
                  <Sample table={definition.table} version={status.last_refresh?.at} />
                ),
              History: <History url={url} />,
              Inputs: (
                <List
                  items={Object.entries(status.snapshots ?? {})}
                  empty="The layer has read nothing yet."
                  columns={[
                    ["Table", ([table]) => table],
                    ["Snapshot", ([, id]) => String(id)],
                  ]}
                />
              ),
              Compare: status.rollup_sql && <Comparison url={url} />,
              "Roll-up SQL": status.rollup_sql && <Code block>{status.rollup_sql}</Code>,
              Logs: <Events url={`${url}/logs`} />,
              Definition: <DefinitionText of={definition} />,
            }}
          />
        </>
      )}
    </ResourcePage>
  );
}

function History({ url }: { url: string }) {
  return (
    <ListAt<Refresh>
      url={`${url}/refreshes`}
      live
      empty="The layer has not been refreshed since it was started."
      columns={[
        ["Time", (refresh) => <Unbroken>{time(refresh.at)}</Unbroken>],
        ["Method", (refresh) => refresh.method],
        ["Rows", (refresh) => count(refresh.rows), "right"],
        ["Took", (refresh) => duration(refresh.seconds), "right"],
        ["Why", (refresh) => refresh.reason],
      ]}
    />
  );
}
