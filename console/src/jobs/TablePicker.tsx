import { Button, Checkbox, Drawer, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { path } from "../api/client";
import { useGet } from "../api/hooks";
import type { Definition, SourceTable } from "../api/types";
import { withValue } from "../form/draft";
import { type Editing, type Field, Fields } from "../form/Fields";
import { layoutFields } from "../form/layoutFields";
import { bytes, count } from "../format";
import { List } from "../parts/List";
import { Loaded } from "../parts/Loaded";
import { Section } from "../parts/layout";

interface Props extends Editing {
  source: string;
  database: string;
  isMirror: boolean;
}

export function TablePicker({ source, database, isMirror, draft, onChange }: Props) {
  const tables = useGet<SourceTable[]>(path`/connections/${source}/databases/${database}/tables`);
  const [opened, open] = useState<SourceTable>();
  const { include = [], exclude = [] } = draft as { include?: string[]; exclude?: string[] };
  const options = new Map(Object.entries((draft.tables ?? {}) as Record<string, Definition>));
  const [included, excluded] = [matcher(include), matcher(exclude)];
  const isPicked = (name: string) => (include.length === 0 || included(name)) && !excluded(name);
  const all = tables.data?.map(({ name }) => name) ?? [];
  const picked = all.filter(isPicked);

  // A job that leaves tables out by name still takes up new ones. One that began from none takes only those picked.
  const pick = (names: string[], onlyThese: boolean) => {
    const kept = new Set(names);
    const lists = onlyThese
      ? { include: names, exclude: names.length ? [] : ["*"] }
      : { include: [], exclude: all.filter((name) => !kept.has(name)) };
    onChange({ ...draft, ...lists, tables: Object.fromEntries([...options].filter(([name]) => kept.has(name))) });
  };
  const toggle = (name: string) =>
    pick(
      isPicked(name) ? picked.filter((other) => other !== name) : [...picked, name],
      include.length > 0 || !picked.length,
    );

  return (
    <Section title="Tables">
      <Loaded query={tables}>
        {(listed) => (
          <>
            <Text size="sm" c="dimmed">
              {count(picked.length)} of {count(all.length)} picked.{" "}
              {include.length === 0 && picked.length > 0 && "Tables made later are copied too."}
            </Text>
            <List
              items={listed}
              search={({ name }) => name}
              empty="This database has no tables yet. The job takes them up as they are made."
              columns={[
                [
                  <Checkbox
                    key="all"
                    label="Table"
                    aria-label="All tables"
                    checked={picked.length === all.length}
                    onChange={(event) => pick(event.target.checked ? all : [], !event.target.checked)}
                  />,
                  ({ name }) => <Checkbox label={name} checked={isPicked(name)} onChange={() => toggle(name)} />,
                ],
                ["Key", ({ key }) => key.join(", ") || "none"],
                ["Rows, about", (table) => count(table.rows), "right"],
                ["Size", (table) => bytes(table.bytes), "right"],
                ["Partition", ({ name }) => String(options.get(name)?.partition ?? "")],
                [
                  "",
                  (table) => (
                    <Button
                      size="compact-xs"
                      variant="default"
                      aria-label={`Options of ${table.name}`}
                      disabled={!isPicked(table.name)}
                      onClick={() => open(table)}
                    >
                      Columns and options
                    </Button>
                  ),
                  "right",
                ],
              ]}
            />
          </>
        )}
      </Loaded>
      <Drawer opened={!!opened} onClose={() => open(undefined)} title={opened?.name} position="right" size="xl">
        {opened && (
          <Stack>
            <Fields
              of={optionFields(opened, isMirror)}
              draft={options.get(opened.name) ?? {}}
              onChange={(next) => onChange(withValue(draft, ["tables", opened.name], next))}
            />
            <Group>
              <Button onClick={() => open(undefined)}>Done</Button>
            </Group>
            <List
              items={opened.columns}
              empty="It has no columns."
              columns={[
                ["Column", ({ name }) => (opened.key.includes(name) ? `${name} (key)` : name)],
                ["In MySQL", (column) => column.mysql_type],
                ["In the lake", (column) => column.lake_type],
              ]}
            />
          </Stack>
        )}
      </Drawer>
    </Section>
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
    { key: "types", label: "Other types", kind: "pairs", hint: "is_active: boolean" },
  ];
}

function matcher(patterns: string[]): (name: string) => boolean {
  const sources = patterns.map((glob) =>
    glob
      .replace(/[^\w*?]/g, "\\$&")
      .replaceAll("*", ".*")
      .replaceAll("?", "."),
  );
  const any = new RegExp(`^(${sources.join("|")})$`);
  return (name) => any.test(name);
}
