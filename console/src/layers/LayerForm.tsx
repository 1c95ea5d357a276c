import { SegmentedControl } from "@mantine/core";
import { useState } from "react";
import { quoteName, runSql } from "../api/client";
import type { Definition } from "../api/types";
import { DefinitionForm } from "../form/DefinitionForm";
import { without } from "../form/draft";
import { type Editing, type Field, Fields, MoreFields } from "../form/Fields";
import { Grid } from "../parts/List";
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

const STORAGE: Field[] = [
  { key: "order_by", label: "ORDER BY", kind: "list" },
  { key: "partition_by", label: "PARTITION BY" },
  { key: "ttl", label: "TTL" },
];

export function LayerForm() {
  return (
    <DefinitionForm kind="layer" start={{ kind: "gold" }} submit="Build" preview={preview}>
      {(editing) => <LayerFields {...editing} />}
    </DefinitionForm>
  );
}

function LayerFields({ draft, onChange }: Editing) {
  const [shape, setShape] = useState(draft.kind === "gold" && !draft.sql ? "measures" : String(draft.kind));
  const tables = useTables();
  const columns = useColumns(String(draft.from ?? ""));
  const isSilver = shape === "silver";
  const table: Field = {
    key: "table",
    label: "Table",
    required: true,
    hint: isSilver ? "silver.orders" : "gold.order_metrics",
  };
  const measures: Field[] = [
    { key: "from", label: "From", required: true, options: tables.map((parts) => parts.join(".")) },
    { key: "dimensions", label: "Dimensions", kind: "list", options: columns },
    { key: "where", label: "WHERE", hint: "all rows" },
    { key: "measures", label: "Measures", kind: "pairs", required: true, hint: "orders: count()\nrevenue: sum(total)" },
  ];
  const reshape = (next: string) => {
    const unfit = [...(next === "measures" ? [SQL] : measures), ...(next === "silver" ? STORAGE : SILVER)];
    setShape(next);
    onChange({
      ...without(draft, [...unfit.map(({ key }) => key), "retention"]),
      kind: next === "silver" ? next : "gold",
    });
  };
  const editing = { draft, onChange };
  return (
    <>
      <SegmentedControl aria-label="Kind" data={SHAPES} value={shape} onChange={reshape} />
      <Fields of={[table, ...(shape === "measures" ? measures : [SQL]), ...(isSilver ? SILVER : [])]} {...editing} />
      <MoreFields of={[REFRESH, ...(isSilver ? [] : STORAGE)]} {...editing} />
    </>
  );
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
  const columns = [...dimensions, ...Object.entries(measures).map(([name, sql]) => `${sql} AS ${quoteName(name)}`)];
  return `SELECT ${columns.join(", ")} FROM (SELECT * FROM ${from} WHERE ${where}) GROUP BY ALL ORDER BY ALL`;
}
