import { Progress, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { lazy, useRef } from "react";
import { path } from "../api/client";
import type { Job, JobTable, Verification } from "../api/types";
import { count, duration, time } from "../format";
import { Action } from "../parts/Action";
import { Events } from "../parts/Events";
import { List } from "../parts/List";
import { Facts, FormLink, Panels, Section, State, TextLink } from "../parts/layout";
import { DefinitionText, ResourcePage } from "../parts/ResourcePage";
import { sourceOf } from "./Jobs";
import { VerificationReport } from "./VerificationReport";

const JobCharts = lazy(() => import("./JobCharts"));

export function JobPage() {
  return (
    <ResourcePage<Job>
      kind="job"
      deleting="The job stops, and its tables are no longer kept current."
      actions={({ name }, url) => (
        <>
          <Action url={`${url}/sync`} done="The destination has all that MySQL had.">
            Sync now
          </Action>
          <Action<Verification>
            url={`${url}/verify`}
            done={(found) =>
              modals.open({
                title: `Verify ${name}`,
                size: "xl",
                children: <VerificationReport first={found} url={url} />,
              })
            }
          >
            Verify
          </Action>
          <FormLink to="/new/alert" draft={{ only: [`job/${name}`] }}>
            Add alert
          </FormLink>
        </>
      )}
    >
      {(job, url) => {
        const tables = Object.values(job.status.tables ?? {});
        return (
          <>
            <Facts
              of={{
                Source: sourceOf(job),
                Lag: duration(job.status.lag_seconds),
                "Last commit": time(job.status.last_commit_at),
                Position: job.status.position ?? "–",
              }}
            />
            {tables.some(({ state }) => state === "loading") && <SnapshotProgress tables={tables} />}
            <JobCharts url={url} />
            <Panels
              of={{
                Tables: <Tables job={job} url={url} />,
                Events: <Events url={`${url}/events`} />,
                Logs: <Events url={`${url}/logs`} />,
                Definition: <DefinitionText of={job.definition} />,
              }}
            />
          </>
        );
      }}
    </ResourcePage>
  );
}

function SnapshotProgress({ tables }: { tables: JobTable[] }) {
  const read = tables.reduce((sum, table) => sum + table.snapshot_rows, 0);
  const loading = tables.filter(({ state }) => state === "loading");
  const left = loading.reduce((sum, table) => sum + Math.max(0, (table.estimated_rows ?? 0) - table.snapshot_rows), 0);
  const first = useRef({ read, at: Date.now() }).current;
  const secondsPerRow = (Date.now() - first.at) / 1000 / (read - first.read);
  return (
    <Section title="Snapshot">
      <Progress aria-label="Snapshot" value={(100 * read) / Math.max(1, read + left)} animated size="lg" />
      <Text size="sm" c="dimmed">
        {count(read)} of about {count(read + left)} rows
        {read > first.read && left > 0 && `, about ${duration(left * secondsPerRow)} left`}
      </Text>
    </Section>
  );
}

function Tables({ job, url }: { job: Job; url: string }) {
  return (
    <List
      items={Object.entries(job.status.tables ?? {}).sort(
        ([, a], [, b]) => Number(a.state === "current") - Number(b.state === "current"),
      )}
      search={([name, { state, reason }]) => `${name} ${state} ${reason ?? ""}`}
      empty="The job has no tables yet. They show here as it finds them."
      columns={[
        ["Table", ([name]) => name],
        [
          "Destination",
          ([, { namespace, destination }]) => (
            <TextLink to={path`/browse/${job.definition.destination}/${namespace}/${destination}`}>
              {namespace}.{destination}
            </TextLink>
          ),
        ],
        ["State", ([, table]) => <State of={table.state} />],
        ["Snapshot rows", ([, table]) => count(table.snapshot_rows), "right"],
        ["Changes", ([, table]) => count(table.changes), "right"],
        ["Reloads", ([, table]) => count(table.reloads), "right"],
        ["", ([, table]) => table.reason],
        [
          "",
          ([name]) => (
            <Action
              small
              url={url + path`/tables/${name}/reload`}
              warning={`Tarn reads all of ${name} from MySQL again, and then swaps it in.`}
              done="The table is being loaded again."
            >
              Reload
            </Action>
          ),
          "right",
        ],
      ]}
    />
  );
}
