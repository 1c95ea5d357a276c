import { Text } from "@mantine/core";
import type { Rows } from "../api/types";
import { cellText } from "../format";
import { List, type ListColumn, Unbroken } from "./List";

export function isNumeric(type: string): boolean {
  return /^((Nullable|LowCardinality)\()*(U?Int\d|Float|Decimal)/.test(type);
}

export function Grid({ of }: { of: Rows }) {
  const columns = of.columns.map(
    ({ name, type }, index): ListColumn<unknown[]> => [
      <div key={name}>
        <Unbroken>{name}</Unbroken>
        <Text size="xs" component="div">
          <Unbroken dimmed>{type.replace(/^Nullable\((.*)\)$/, "$1")}</Unbroken>
        </Text>
      </div>,
      (row) => <Unbroken dimmed={row[index] === null}>{cellText(row[index])}</Unbroken>,
      isNumeric(type) ? "right" : undefined,
    ],
  );
  return <List items={of.rows} columns={columns} narrow empty="There are no rows." />;
}

export function Columns({ of }: { of: Rows["columns"] }) {
  return (
    <List
      items={of}
      empty="No columns are known yet."
      columns={[
        ["Column", (column) => column.name],
        ["Type", (column) => column.type],
      ]}
    />
  );
}
