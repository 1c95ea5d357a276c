import { path } from "../api/client";
import type { Load, LoadRun } from "../api/types";
import { count, duration, time } from "../format";
import { Action } from "../parts/Action";
import { Events } from "../parts/Events";
import { GROWING, ListAt, Unbroken } from "../parts/List";
import { Facts, Panels, TextLink } from "../parts/layout";
import { DefinitionText, HEALTH_COLUMNS, ResourceList, ResourcePage } from "../parts/ResourcePage";
import { BAD_RECORD_COLUMNS } from "./LoadPreview";

export function Loads() {
  return (
    <ResourceList<Load>
      kind="load"
      title="Loads"
      empty="A load fills a ClickHouse table from S3, Kafka or Iceberg, each row once. Start with New load."
      columns={[
        ["From", sourceOf],
        ["Into", targetOf],
        ["Rows", ({ status }) => count(status.rows), "right"],
        ...HEALTH_COLUMNS,
      ]}
    />
  );
}

export function LoadPage() {
  return (
    <ResourcePage<Load>
      kind="load"
      deleting="The load stops, and its table gets no more rows."
      actions={({ status }, url) => (
        <>
          <Action url={`${url}/sync`} done="The table has all that the source had.">
            Sync now
          </Action>
          {status.dead_letters > 0 && (
            <Action url={`${url}/dead-letters/retry`} done="Each dead letter has been tried again.">
              Retry dead letters
            </Action>
          )}
        </>
      )}
    >
      {(load, url) => (
        <>
          <Facts
            of={{
              From: sourceOf(load),
              Into: targetOf(load),
              Rows: count(load.status.rows),
              Lag: duration(load.status.lag_seconds),
            }}
          />
          <Panels
            of={{
              History: (
                <ListAt<LoadRun>
                  url={`${url}/runs${GROWING}`}
                  live
                  empty="Nothing has been loaded yet. A run shows here once the source has something new."
                  columns={[
                    ["Time", (run) => <Unbroken>{time(run.window_end)}</Unbroken>],
                    ["Read", (run) => run.source],
                    ["Records", (run) => count(run.records), "right"],
                    ["Rows", (run) => count(run.rows), "right"],
                    ["Dead letters", (run) => count(run.dead_letters), "right"],
                    ["Took", (run) => duration(run.seconds), "right"],
                    ["Error", (run) => run.error],
                  ]}
                />
              ),
              "Dead letters": (
                <ListAt
                  url={`${url}/dead-letters${GROWING}`}
                  columns={BAD_RECORD_COLUMNS}
                  empty="No record has been set aside."
                />
              ),
              Events: <Events url={`${url}/events`} />,
              Logs: <Events url={`${url}/logs`} />,
              Definition: <DefinitionText of={load.definition} />,
            }}
          />
        </>
      )}
    </ResourcePage>
  );
}

function sourceOf({ definition: { from } }: Load): string {
  return `${from.connection} / ${from.path ?? from.topic ?? from.table}`;
}

function targetOf({ definition: { into } }: Load) {
  const [database = "", table] = into.table.split(".");
  const page = table ? path`/browse/${into.connection}/${database}/${table}` : path`/browse/${into.connection}`;
  return <TextLink to={page}>{into.table}</TextLink>;
}
