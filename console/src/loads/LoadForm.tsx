import { call } from "../api/client";
import { useConnections } from "../api/hooks";
import type { Definition, Preview } from "../api/types";
import { DefinitionForm } from "../form/DefinitionForm";
import { type Field, Fields, MoreFields } from "../form/Fields";
import { layoutFields } from "../form/layoutFields";
import { LoadPreview } from "./LoadPreview";
import { SourceFields } from "./SourceFields";

const START = { into: { connection: "clickhouse", create: true }, sql: "SELECT * FROM source" };

const MORE: Field[] = [
  { key: "start_from", label: "Start from", hint: "beginning, now or a time", options: ["beginning", "now"] },
  { key: "interval", label: "Interval", hint: "once, or such as 1m" },
  { key: "parallelism", label: "Parallelism", kind: "number" },
  { key: "map_columns", label: "Map columns", kind: "choice", hint: "by_name", options: ["by_name", "by_position"] },
  { key: "nulls", label: "Nulls", kind: "choice", hint: "keep", options: ["keep", "defaults"] },
  { key: "on_error", label: "On a bad record", kind: "choice", hint: "stop", options: ["stop", "dead_letter"] },
  { key: "key", label: "Key", kind: "list", help: "By which updates and deletes of an Iceberg table find their rows" },
  { key: "after", label: "After the load", help: "One that must be done first" },
  ...layoutFields("into"),
];

export function LoadForm() {
  const targets = useConnections("clickhouse").names;
  const fields: Field[] = [
    { key: "sql", label: "SELECT", kind: "sql", help: "source stands for the rows that are new in a run" },
    { key: "into.connection", label: "ClickHouse", kind: "choice", required: true, options: targets },
    { key: "into.table", label: "Table", required: true, hint: "database.table" },
    { key: "into.create", label: "Create the table if it is missing", kind: "switch" },
  ];
  return (
    <DefinitionForm kind="load" start={START} submit="Start" preview={preview}>
      {(editing) => (
        <>
          <SourceFields types={["s3", "kafka", "iceberg"]} {...editing} />
          <Fields of={fields} {...editing} />
          <MoreFields of={MORE} {...editing} />
        </>
      )}
    </DefinitionForm>
  );
}

async function preview(draft: Definition, url: string) {
  return <LoadPreview of={await call<Preview>("POST", `${url}/preview`, draft)} />;
}
