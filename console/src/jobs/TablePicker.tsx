import { Button, Checkbox, Drawer, Text } from "@mantine/core";
import { useState } from "react";
import { path } from "../api/client";
import { useGet } from "../api/hooks";
import type { Definition, SourceTable } from "../api/types";
import { withValue } from "../form/draft";
import type { Editing } from "../form/Fields";
import { bytes, count } from "../format";
import { List } from "../parts/List";
import { Loaded } from "../parts/Loaded";
import { Section } from "../parts/layout";
import { type Lists, namesOf, picksOf } from "./picks";
import { TableOptions } from "./TableOptions";

interface Props extends Editing {
  source: string;
  database: string;
  isMirror: boolean;
}

export function TablePicker({ source, database, isMirror, draft, onChange }: Props) {
  const tables = useGet<SourceTable[]>(path`/connections/${source}/databases/${database}/tables`);
  const [opened, open] = useState<SourceTable>();
  const { include = [], exclude = [] } = draft as Partial<Lists>;
  const all = tables.data?.map(({ name }) => name) ?? [];
  const picks = picksOf({ include, exclude }, database, all);
  const pick = (names: string[], wanted: boolean) =>
    onChange({ ...draft, ...(wanted ? picks.with(names) : picks.without(names)) });
  const options = new Map(Object.entries((draft.tables ?? {}) as Record<string, Definition>));
  const entryOf = (name: string) => namesOf(database, name).find((each) => options.has(each)) ?? name;

  return (
    <Section title="Tables">
      <Loaded query={tables}>
        {(listed) => (
          <>
            <Text size="sm" c="dimmed">
              {count(picks.picked.size)} of {count(all.length)} picked.{" "}
              {include.length === 0 && picks.picked.size > 0 && "Tables made later are copied too."}
            </Text>
            <List
              items={listed}
              search={({ name }) => name}
              empty="This database has no tables yet. The job takes them up as they are made."
              columns={[
                [
                  (found) => {
                    const names = found.map(({ name }) => name);
                    const taken = names.filter((name) => picks.picked.has(name)).length;
                    return (
                      <Checkbox
                        label="Table"
                        aria-label="All tables that the filter shows"
                        checked={taken === names.length}
                        indeterminate={taken > 0 && taken < names.length}
                        onChange={() => pick(names, taken < names.length)}
                      />
                    );
                  },
                  ({ name }) => (
                    <Checkbox
                      label={name}
                      checked={picks.picked.has(name)}
                      onChange={(event) => pick([name], event.target.checked)}
                    />
                  ),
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
                      disabled={!picks.picked.has(table.name)}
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
          <TableOptions
            table={opened}
            isMirror={isMirror}
            draft={options.get(entryOf(opened.name)) ?? {}}
            onChange={(next) => onChange(withValue(draft, ["tables", entryOf(opened.name)], next))}
            done={() => open(undefined)}
          />
        )}
      </Drawer>
    </Section>
  );
}
