import { Button, Group, Pagination, Stack, Table, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { useList } from "../api/hooks";
import { count, plural } from "../format";
import { Loaded } from "./Loaded";
import { Empty } from "./layout";

const PAGE_ROWS = 25;

/** The query for a list that grows with time or data, and so comes a part at a time. */
export const GROWING = "?limit=500";

/** A title that is a function gets the items which the filter lets through. */
export type ListColumn<T> = [
  title: ReactNode | ((found: T[]) => ReactNode),
  cell: (item: T) => ReactNode,
  align?: "right",
];

interface Props<T> {
  columns: ListColumn<T>[];
  empty: ReactNode;
  /** The text that the filter looks in. */
  search?: (item: T) => string;
  /** Whether it is only as wide as its cells need. */
  narrow?: boolean;
}

/** A table that draws one page at a time, and has a filter once it needs more than one. */
export function List<T>({ items, columns, empty, narrow, search = valuesOf }: Props<T> & { items: T[] }) {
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
            onChange={(event) => setFilter(event.target.value)}
            // Inside a form, it would send the form.
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
          <Text size="sm" c="dimmed" flex={1}>
            {filter && `${count(found.length)} of `}
            {plural(items.length, "row")}
          </Text>
          <Pagination size="sm" total={pages} value={page} onChange={setPage} withControls={false} hideWithOnePage />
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
                  {typeof title === "function" ? title(found) : title}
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
  const list = useList<T>(url, { live });
  return (
    <Loaded query={list}>
      {(items) => (
        <>
          {list.hasNextPage && (
            <Group gap="xs">
              <Text size="sm" c="dimmed">
                These are the first {count(items.length)}, and the filter looks only in them.
              </Text>
              <Button
                size="compact-sm"
                variant="default"
                loading={list.isFetchingNextPage}
                onClick={() => list.fetchNextPage()}
              >
                Load more
              </Button>
            </Group>
          )}
          <List items={items} {...props} />
        </>
      )}
    </Loaded>
  );
}

export function Unbroken({ children, dimmed }: { children: string; dimmed?: boolean }) {
  return (
    <Text inherit truncate maw={420} title={children} c={dimmed ? "dimmed" : undefined}>
      {children}
    </Text>
  );
}

// Without the names of fields, which every item has.
function valuesOf(item: unknown): string {
  return typeof item === "object" && item !== null ? Object.values(item).map(valuesOf).join(" ") : String(item);
}
