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

interface Lists {
  include: string[];
  exclude: string[];
}

const ALL: Lists = { include: [], exclude: [] };
const NONE: Lists = { include: [], exclude: ["*"] };

export function TablePicker({ source, database, isMirror, draft, onChange }: Props) {
  const tables = useGet<SourceTable[]>(path`/connections/${source}/databases/${database}/tables`);
  const [opened, open] = useState<SourceTable>();
  const { include = [], exclude = [] } = draft as Partial<Lists>;
  const options = new Map(Object.entries((draft.tables ?? {}) as Record<string, Definition>));
  // A definition may name a table with or without its database.
  const namesOf = (name: string) => [`${database}.${name}`, name];
  const matching = (patterns: string[]) => {
    const matches = matcher(patterns);
    return (name: string) => namesOf(name).some(matches);
  };
  const entryOf = (name: string) => namesOf(name).find((each) => options.has(each)) ?? name;
  const [included, excluded] = [matching(include), matching(exclude)];
  const isPicked = (name: string) => (include.length === 0 || included(name)) && !excluded(name);
  const all = tables.data?.map(({ name }) => name) ?? [];
  const picked = all.filter(isPicked);

  // Patterns stay, since they decide about later tables. So do options, which may hide columns.
  const drop = (name: string): Lists => {
    const others = include.filter((entry) => !namesOf(name).includes(entry));
    if (include.length > 0 && others.length === 0) return NONE;
    const stillIncluded = others.length === 0 || matching(others)(name);
    return { include: others, exclude: stillIncluded ? [...exclude, name] : exclude };
  };
  // A job that began from none takes only those picked. A pattern that excludes this table gives way to the others it matches.
  const add = (name: string): Lists =>
    picked.length === 0
      ? { include: [name], exclude: [] }
      : {
          include: include.length === 0 || included(name) ? include : [...include, name],
          exclude: exclude.flatMap((entry) => {
            const matches = matching([entry]);
            return matches(name) ? all.filter((other) => other !== name && matches(other)) : [entry];
          }),
        };
  const pick = (lists: Lists) => onChange({ ...draft, ...lists });
  const toggle = (name: string) => pick(isPicked(name) ? drop(name) : add(name));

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
                    onChange={(event) => pick(event.target.checked ? ALL : NONE)}
                  />,
                  ({ name }) => <Checkbox label={name} checked={isPicked(name)} onChange={() => toggle(name)} />,
                ],
                ["Key", ({ key }) => key.join(", ") || "none"],
                ["Rows, about", (table) => count(table.rows), "right"],
                ["Size", (table) => bytes(table.bytes), "right"],
                ["Partition", ({ name }) => String(options.get(entryOf(name))?.partition ?? "")],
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
              draft={options.get(entryOf(opened.name)) ?? {}}
              onChange={(next) => onChange(withValue(draft, ["tables", entryOf(opened.name)], next))}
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
