import { Code, Text } from "@mantine/core";
import { call, path } from "../api/client";
import { useConnections, useGet } from "../api/hooks";
import type { Definition } from "../api/types";
import { DefinitionForm } from "../form/DefinitionForm";
import { valueAt, without } from "../form/draft";
import { type Editing, type Field, Fields, MoreFields } from "../form/Fields";
import { layoutFields } from "../form/layoutFields";
import { List } from "../parts/List";
import { Failure } from "../parts/Loaded";
import { TextLink } from "../parts/layout";
import { TablePicker } from "./TablePicker";

const MODES: Record<string, string> = {
  snapshot_then_stream: "Copies the rows that are there, then follows every change",
  stream_only: "Follows changes, without copying the rows that are there",
  full_refresh: "Copies all rows again at each sync, and needs no binlog",
  append: "Keeps each change as a row of its own",
};
const USUAL_MODE = "snapshot_then_stream";

const MORE: Field[] = [
  { key: "commit_interval", label: "Commit interval", hint: "5s" },
  {
    key: "schedule",
    label: "Schedule",
    hint: "runs continuously",
    help: "Syncs this often, such as 1h, and rests in between",
  },
  { key: "namespace", label: "Namespace", hint: "job_database" },
  { key: "retention", label: "Time travel reaches back", hint: "7d" },
  { key: "include", label: "Include", kind: "list", hint: "names, or patterns with * and ?" },
  { key: "exclude", label: "Exclude", kind: "list", hint: "names, or patterns with * and ?" },
  { key: "snapshot_threads", label: "Snapshot threads", kind: "number" },
  { key: "snapshot_rows_per_second", label: "Snapshot rows per second", kind: "number", hint: "no limit" },
  {
    key: "start_from",
    label: "Start from",
    hint: "now, FILE:POSITION or a GTID set",
    help: "For stream_only and append",
  },
  {
    key: "existing",
    label: "Tables that a deleted job of this name left",
    help: "replace deletes them with their files",
    kind: "choice",
    options: ["resume", "replace"],
  },
];

const MIRROR: Field[] = [
  {
    key: "mirror.if_exists",
    label: "If a table exists",
    kind: "choice",
    hint: "stop",
    options: ["stop", "keep", "replace"],
  },
  { key: "mirror.nulls", label: "Nulls", kind: "choice", hint: "keep", options: ["keep", "defaults"] },
  { key: "mirror.write_threads", label: "Write threads", kind: "number" },
  { key: "mirror.batch_size", label: "Batch size", kind: "number" },
  ...layoutFields("mirror.create"),
];

interface PlannedTable {
  source: string;
  table: string;
  statements?: string[];
}

export function JobForm() {
  return (
    <DefinitionForm kind="job" start={{ destination: "lake" }} submit="Start" warning={warning} preview={preview}>
      {(editing) => <JobFields {...editing} />}
    </DefinitionForm>
  );
}

function JobFields({ draft, onChange }: Editing) {
  const sources = useConnections("mysql");
  const destinations = useConnections("iceberg", "clickhouse");
  const { source, database } = draft as { source?: string; database?: string };
  const databases = useGet<string[]>(source && path`/connections/${source}/databases`);
  const isMirror = (job: Definition) => destinations.typeOf(job.destination) === "clickhouse";
  const editing: Editing = {
    draft,
    onChange: (next) =>
      onChange(
        without(next, [
          ...(next.destination === draft.destination || isMirror(next) ? [] : ["mirror"]),
          ...(next.database === database ? [] : ["include", "exclude", "tables"]),
        ]),
      ),
  };
  return (
    <>
      {sources.names.length === 0 && (
        <Text>
          A job needs a MySQL connection. <TextLink to="/new/connection">Add one first.</TextLink>
        </Text>
      )}
      <Fields
        {...editing}
        of={[
          { key: "source", label: "Source", kind: "choice", required: true, options: sources.names },
          draft.databases
            ? { key: "databases", label: "Databases", kind: "choices", options: databases.data }
            : { key: "database", label: "Database", kind: "choice", required: true, options: databases.data },
          { key: "destination", label: "Destination", kind: "choice", required: true, options: destinations.names },
          {
            key: "mode",
            label: "Mode",
            kind: "choice",
            hint: USUAL_MODE,
            help: MODES[String(draft.mode ?? USUAL_MODE)],
            options: Object.keys(MODES),
          },
        ]}
      />
      <Failure error={databases.error} />
      {source && database && (
        <TablePicker source={source} database={database} isMirror={isMirror(draft)} {...editing} />
      )}
      <MoreFields of={isMirror(draft) ? [...MORE, ...MIRROR] : MORE} {...editing} />
    </>
  );
}

function warning(draft: Definition, isNew: boolean): string | undefined {
  if (valueAt(draft, "mirror.if_exists") === "replace") {
    return "Tables in ClickHouse that have the names of this job's are replaced, and their rows are lost.";
  }
  return isNew && draft.existing === "replace"
    ? "The tables that a deleted job of this name left are removed for good, with all history."
    : undefined;
}

async function preview(draft: Definition, url: string) {
  const { tables } = await call<{ tables: PlannedTable[] }>("POST", `${url}/preview`, draft);
  return (
    <List
      items={tables}
      empty="The job can run, but has no tables yet."
      columns={[
        ["MySQL table", (planned) => planned.source],
        ["Becomes", (planned) => planned.table],
        [
          "",
          ({ statements }) =>
            statements?.length ? (
              <Code block style={{ whiteSpace: "pre-wrap" }}>
                {statements.join(";\n")}
              </Code>
            ) : null,
        ],
      ]}
    />
  );
}
