import { SegmentedControl } from "@mantine/core";
import { useState } from "react";
import { quoteName, runSql } from "../api/client";
import type { Definition } from "../api/types";
import { DefinitionForm } from "../form/DefinitionForm";
import { without } from "../form/draft";
import { type Editing, type Field, Fields, MoreFields } from "../form/Fields";
import { Grid } from "../parts/Grid";
import { useColumns, useTables } from "../sql/completions";

const PREVIEWED_ROWS = 20;

const SHAPES = [
  { value: "measures", label: "Gold, from dimensions and measures" },
  { value: "gold", label: "Gold, from SQL" },
  { value: "silver", label: "Silver, from SQL" },
];

const SQL: Field = { key: "sql", label: "SELECT", kind: "sql", required: true };
const REFRESH: Field = { key: "refresh", label: "Refresh", hint: "commit", options: ["commit", "manual", "1m", "1h"] };

const SILVER: Field[] = [
  { key: "key", label: "Key", kind: "list", help: "With one, a refresh applies only the changed rows" },
  { key: "partition", label: "Partition", hint: "/{order_month, identity}" },
];

const RETENTION: Field = { key: "retention", label: "Time travel reaches back", hint: "7d" };

const STORAGE: Field[] = [
  { key: "order_by", label: "ORDER BY", kind: "list" },
  { key: "partition_by", label: "PARTITION BY" },
  { key: "ttl", label: "TTL" },
];

export function LayerForm() {
  return (
    <DefinitionForm kind="layer" start={{ kind: "gold" }} submit="Build" defaults={defaults} preview={preview}>
      {(editing) => <LayerFields {...editing} />}
    </DefinitionForm>
  );
}

function LayerFields({ draft, onChange }: Editing) {
  const [shape, setShape] = useState(draft.kind === "gold" && !draft.sql ? "measures" : String(draft.kind));
  const tables = useTables();
  const columns = useColumns(String(draft.from ?? ""));
  const isSilver = shape === "silver";
  const table: Field = { key: "table", label: "Table", hint: `${draft.kind}.NAME` };
  const measures: Field[] = [
    { key: "from", label: "From", required: true, options: tables },
    {
      key: "dimensions",
      label: "Dimensions",
      kind: "list",
      help: "Columns to group by, or such as toStartOfMonth(placed) AS month",
      options: columns.map((name) => quoteName(name)),
    },
    { key: "where", label: "WHERE", kind: "lines", hint: "all rows" },
    {
      key: "measures",
      label: "Measures",
      kind: "pairs",
      required: true,
      help: "Each is a name, and an expression over aggregates",
      hint: "revenue: sum(total)",
    },
  ];
  const reshape = (next: string) => {
    const unfit = [
      ...(next === "measures" ? [SQL] : measures),
      ...(next === "silver" ? STORAGE : [...SILVER, RETENTION]),
    ];
    setShape(next);
    onChange({
      ...without(
        draft,
        unfit.map(({ key }) => key),
      ),
      kind: next === "silver" ? next : "gold",
    });
  };
  const editing = { draft, onChange };
  return (
    <>
      <SegmentedControl aria-label="Kind" data={SHAPES} value={shape} onChange={reshape} />
      <Fields of={[table, ...(shape === "measures" ? measures : [SQL]), ...(isSilver ? SILVER : [])]} {...editing} />
      <MoreFields of={[REFRESH, ...(isSilver ? [RETENTION] : STORAGE)]} {...editing} />
    </>
  );
}

function defaults(draft: Definition, name: string): Definition {
  return { table: `${draft.kind}.${name.replaceAll("-", "_")}` };
}

async function preview(draft: Definition) {
  const sql = String(draft.sql ?? selectOf(draft)).replace(/;\s*$/, "");
  return <Grid of={await runSql(`SELECT * FROM (\n${sql}\n) LIMIT ${PREVIEWED_ROWS}`)} />;
}

function selectOf(draft: Definition): string {
  const {
    from = "",
    where = "1",
    dimensions = [],
    measures = {},
  } = draft as {
    from?: string;
    where?: string;
    dimensions?: string[];
    measures?: Record<string, string>;
  };
  const columns = [...dimensions, ...Object.entries(measures).map(([name, sql]) => `${sql}\nAS ${quoteName(name)}`)];
  return `SELECT ${columns.join(", ")} FROM (SELECT * FROM ${from} WHERE ${where}\n) GROUP BY ALL ORDER BY ALL`;
}
