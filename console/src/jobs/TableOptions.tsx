import { Button, Group, Stack } from "@mantine/core";
import type { SourceTable } from "../api/types";
import { type Editing, type Field, Fields } from "../form/Fields";
import { layoutFields } from "../form/layoutFields";
import { List } from "../parts/List";

interface Props extends Editing {
  table: SourceTable;
  isMirror: boolean;
  done: () => void;
}

/** One entry of a job's `tables`, above the table's columns. */
export function TableOptions({ table, isMirror, done, ...editing }: Props) {
  return (
    <Stack>
      <Fields of={optionFields(table, isMirror)} {...editing} />
      <Group>
        <Button onClick={done}>Done</Button>
      </Group>
      <List
        items={table.columns}
        empty="It has no columns."
        columns={[
          ["Column", ({ name }) => (table.key.includes(name) ? `${name} (key)` : name)],
          ["In MySQL", (column) => column.mysql_type],
          ["In the lake", (column) => column.lake_type],
        ]}
      />
    </Stack>
  );
}

function optionFields(table: SourceTable, isMirror: boolean): Field[] {
  const options = table.columns.map(({ name }) => name);
  const partitions = table.columns.flatMap(({ name, lake_type }) =>
    (/^(date|timestamp)/.test(lake_type) ? ["month", "day", "year"] : ["identity"]).map((by) => `/{${name}, ${by}}`),
  );
  return [
    ...(isMirror
      ? layoutFields("create")
      : [
          {
            key: "partition",
            label: "Partition",
            hint: "/{created_at, month}/{country, identity}",
            options: partitions,
          },
        ]),
    { key: "key", label: "Key", kind: "choices", options, hint: table.key.join(", ") || "the whole row" },
    { key: "exclude_columns", label: "Leave out", kind: "choices", options },
    { key: "hash_columns", label: "Hash", kind: "choices", options },
    {
      key: "types",
      label: "Other types",
      kind: "pairs",
      help: "Each is a column, and the type that it gets",
      hint: "is_active: boolean",
    },
  ];
}
