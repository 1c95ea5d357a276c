import { Button } from "@mantine/core";
import { Link } from "react-router";
import { path, quoteName } from "../api/client";
import { useGet } from "../api/hooks";
import type { LakeTable } from "../api/types";
import { bytes, count, time } from "../format";
import { Action } from "../parts/Action";
import { Columns } from "../parts/Grid";
import { GROWING, ListAt } from "../parts/List";
import { Loaded } from "../parts/Loaded";
import { Facts, FormLink, Page, Panels, sqlPage, TextLink } from "../parts/layout";
import { Sample } from "./Sample";

interface Partition {
  partition: string;
  rows: number;
  data_files: number;
  delete_files: number;
  bytes: number;
}

interface File {
  path: string;
  content: string;
  partition: string;
  records: number;
  bytes: number;
}

interface Snapshot {
  id: string;
  committed_at: string;
  operation?: string;
  summary: Record<string, string>;
}

export function LakeTablePage({ namespace, name }: { namespace: string; name: string }) {
  const url = path`/namespaces/${namespace}/tables/${name}`;
  const table = quoteName(namespace, name);
  const actions = (
    <>
      <Button component={Link} to={sqlPage(`SELECT * FROM ${table} LIMIT 100`)}>
        Query
      </Button>
      <FormLink to="/new/layer" draft={{ from: table }}>
        New gold layer
      </FormLink>
      <Action url={`${url}/compact`} done="The table is compacted.">
        Compact
      </Action>
      <Action
        url={`${url}/purge`}
        warning={`Deleted rows and dropped columns of ${table} are removed for good, and time travel no longer reaches before now. Its present rows stay.`}
        done="The table is purged."
      >
        Purge
      </Action>
    </>
  );
  return (
    <Page title={name} actions={actions}>
      <Loaded query={useGet<LakeTable>(url, { live: true })}>
        {({ health, columns, partition, writer }) => (
          <>
            <Facts
              of={{
                Rows: count(health.rows),
                Size: bytes(health.bytes),
                Files: `${count(health.data_files)} data, ${count(health.delete_files)} delete`,
                "Deleted rows": `${(100 * health.delete_ratio).toFixed(1)}%`,
                "Written by": <Writer of={writer} />,
                Partition: partition || "none",
                "Last commit": time(health.last_commit_at),
                "Last compaction": time(health.last_compaction_at),
              }}
            />
            <Panels
              of={{
                Rows: <Sample table={table} />,
                Schema: <Columns of={columns} />,
                Partitions: <Partitions url={url} />,
                Files: <Files url={url} />,
                Snapshots: <Snapshots url={url} table={table} />,
              }}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** The API names one as `job/NAME` or `layer/NAME`. */
export function Writer({ of }: { of?: string }) {
  return of ? <TextLink to={`/${of.replace("/", "s/")}`}>{of}</TextLink> : "another engine";
}

function Partitions({ url }: { url: string }) {
  return (
    <ListAt<Partition>
      url={`${url}/partitions${GROWING}`}
      empty="The table has no rows."
      columns={[
        ["Partition", (each) => each.partition || "none"],
        ["Rows", (each) => count(each.rows), "right"],
        ["Data files", (each) => count(each.data_files), "right"],
        ["Delete files", (each) => count(each.delete_files), "right"],
        ["Size", (each) => bytes(each.bytes), "right"],
      ]}
    />
  );
}

function Files({ url }: { url: string }) {
  return (
    <ListAt<File>
      url={`${url}/files${GROWING}`}
      empty="The table has no files."
      columns={[
        ["File", (file) => <span title={file.path}>{file.path.split("/").at(-1)}</span>],
        ["Content", (file) => file.content],
        ["Partition", (file) => file.partition],
        ["Records", (file) => count(file.records), "right"],
        ["Size", (file) => bytes(file.bytes), "right"],
      ]}
    />
  );
}

function Snapshots({ url, table }: { url: string; table: string }) {
  return (
    <ListAt<Snapshot>
      url={`${url}/snapshots${GROWING}`}
      empty="The table has no snapshots."
      columns={[
        ["Committed", (snapshot) => time(snapshot.committed_at)],
        [
          "Snapshot",
          ({ id }) => (
            <TextLink to={sqlPage(`SELECT * FROM ${table} FOR SYSTEM_VERSION AS OF ${id} LIMIT 100`)}>{id}</TextLink>
          ),
        ],
        ["Operation", (snapshot) => snapshot.operation],
        ["Rows written", ({ summary }) => count(Number(summary["added-records"] ?? 0)), "right"],
        ["Data files", ({ summary }) => count(Number(summary["total-data-files"] ?? 0)), "right"],
      ]}
    />
  );
}
