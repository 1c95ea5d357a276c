import { Text } from "@mantine/core";
import { path } from "../api/client";
import { useConnections, useGet } from "../api/hooks";
import { valueAt } from "../form/draft";
import { type Editing, type Field, Fields, MoreFields } from "../form/Fields";
import { TextLink } from "../parts/layout";
import { useTables } from "../sql/completions";

const COLUMNS: Field = {
  key: "from.columns",
  label: "Types other than the inferred ones",
  kind: "pairs",
  hint: "zip: String",
};

const MORE: Record<string, Field[]> = {
  s3: [
    { key: "from.include", label: "Only keys that match", hint: "*.csv.gz" },
    { key: "from.encoding", label: "Encoding", hint: "UTF-8" },
    { key: "from.delimiter", label: "Delimiter" },
    { key: "from.skip_lines", label: "Lines above the header", kind: "number" },
    { key: "from.allow_missing_columns", label: "Read a column that a file lacks as NULL", kind: "switch" },
    COLUMNS,
  ],
  kafka: [{ key: "from.skip_tombstones", label: "Skip tombstones", kind: "switch" }, COLUMNS],
  iceberg: [
    { key: "from.snapshot", label: "At snapshot" },
    { key: "from.as_of", label: "As of", hint: "2026-01-31 12:00:00" },
  ],
};

/** A load's `from`. */
export function SourceFields({ types, draft, onChange }: Editing & { types: string[] }) {
  const connections = useConnections(...types);
  const connection = valueAt(draft, "from.connection") as string;
  const type = connections.typeOf(connection) ?? "";
  const listing = { s3: "buckets", kafka: "topics" }[type];
  const contents = useGet<string[]>(listing && path`/connections/${connection}/${listing}`).data ?? [];
  const lakeTables = useTables();
  const places: Record<string, Field[]> = {
    s3: [
      { key: "from.path", label: "Path", required: true, options: contents.map((bucket) => `s3://${bucket}/`) },
      {
        key: "from.format",
        label: "Format",
        kind: "choice",
        required: true,
        options: ["jsonl", "csv", "tsv", "parquet"],
      },
    ],
    kafka: [{ key: "from.topic", label: "Topic", required: true, options: contents }],
    iceberg: [
      { key: "from.table", label: "Source table", required: true, options: connection === "lake" ? lakeTables : [] },
    ],
  };
  const editing: Editing = {
    draft,
    onChange: (next) => {
      const chosen = valueAt(next, "from.connection");
      onChange(chosen === connection ? next : { ...next, from: { connection: chosen } });
    },
  };
  const source: Field = {
    key: "from.connection",
    label: "Source",
    kind: "choice",
    required: true,
    options: connections.names,
  };
  return connections.names.length === 0 ? (
    <Text>
      There is no S3 or Kafka connection. <TextLink to="/new/connection">Add one first.</TextLink>
    </Text>
  ) : (
    <>
      <Fields of={[source, ...(places[type] ?? [])]} {...editing} />
      <MoreFields title="More options of the source" of={MORE[type] ?? []} {...editing} />
    </>
  );
}
