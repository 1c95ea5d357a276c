import { Group, Pagination, Stack, Table, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useGet } from "../api/hooks";
import type { Event, Rows } from "../api/types";
import { cellText, plural, time } from "../format";
import { Loaded } from "./Loaded";
import { Empty, State } from "./layout";

const PAGE_ROWS = 25;

export type ListColumn<T> = [title: ReactNode, cell: (item: T) => ReactNode, align?: "right"];

interface Props<T> {
  columns: ListColumn<T>[];
  empty: ReactNode;
  /** The text that the filter looks in. */
  search?: (item: T) => string;
  /** Whether it is only as wide as its cells need. */
  narrow?: boolean;
}

/** A table that draws one page at a time, and has a filter once it needs more than one. */
export function List<T>({ items, columns, empty, narrow, search = JSON.stringify }: Props<T> & { items: T[] }) {
  const [filter, setFilter] = useState("");
  const [wantedPage, setPage] = useState(1);
  if (items.length === 0) return <Empty>{empty}</Empty>;
  const found = filter ? items.filter((item) => search(item).toLowerCase().includes(filter.toLowerCase())) : items;
  const pages = Math.ceil(found.length / PAGE_ROWS);
  const page = Math.min(wantedPage, Math.max(1, pages));
  const keyed = columns.map(([title, cell, align], key) => ({ title, cell, align, key }));
  const shown = found.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS).map((item, key) => ({ item, key }));
  return (
    <Stack gap="xs">
      {(items.length > PAGE_ROWS || filter) && (
        <Group>
          <TextInput
            aria-label="Filter"
            placeholder="Filter"
            value={filter}
            onChange={(e) => setFilter(e.target.value)}
          />
          <Text size="sm" c="dimmed" flex={1}>
            {plural(found.length, "row")}
          </Text>
          <Pagination size="sm" total={pages} value={page} onChange={setPage} withControls={false} />
        </Group>
      )}
      <Table.ScrollContainer minWidth={0} type="native">
        <Table
          highlightOnHover
          tabularNums
          w={narrow ? "auto" : undefined}
          withColumnBorders={narrow}
          withTableBorder={narrow}
        >
          <Table.Thead>
            <Table.Tr>
              {keyed.map(({ key, title, align }) => (
                <Table.Th key={key} ta={align}>
                  {title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map(({ item, key }) => (
              <Table.Tr key={`${filter}/${page}/${key}`}>
                {keyed.map((column) => (
                  <Table.Td key={column.key} ta={column.align}>
                    {column.cell(item)}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Stack>
  );
}

/** The list that the API has at a URL. */
export function ListAt<T>({ url, live, ...props }: Props<T> & { url: string; live?: boolean }) {
  return <Loaded query={useGet<T[]>(url, { live })}>{(items) => <List items={items} {...props} />}</Loaded>;
}

export function Events({ url }: { url: string }) {
  return (
    <ListAt<Event>
      url={url}
      live
      empty="Nothing has been recorded yet."
      columns={[
        ["Time", (event) => <Unbroken>{time(event.at)}</Unbroken>],
        ["Level", (event) => <State of={event.level} />],
        ["Table", (event) => event.table],
        ["Message", (event) => event.message],
      ]}
    />
  );
}

export function Unbroken({ children, dimmed }: { children: string; dimmed?: boolean }) {
  return (
    <Text inherit truncate maw={420} title={children} c={dimmed ? "dimmed" : undefined}>
      {children}
    </Text>
  );
}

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
