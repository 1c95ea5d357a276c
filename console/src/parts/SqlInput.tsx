import { MySQL, sql } from "@codemirror/lang-sql";
import { Paper, useComputedColorScheme } from "@mantine/core";
import CodeMirror, { EditorView, keymap, Prec } from "@uiw/react-codemirror";
import { useMemo, useRef } from "react";
import { quoteName } from "../api/client";
import { useColumns, useTables } from "../sql/completions";

interface Props {
  value: string;
  onChange: (sql: string) => void;
  onRun?: () => void;
}

export default function SqlInput({ value, onChange, onRun }: Props) {
  const tables = useTables();
  const columns = useColumns(value);
  const run = useRef(onRun);
  run.current = onRun;
  const extensions = useMemo(
    () => [
      // Of the editor's dialects, it is the one that quotes names as ClickHouse does.
      sql({
        dialect: MySQL,
        schema: Object.fromEntries(tables.map((table) => [table.join("."), []])),
        upperCaseKeywords: true,
      }),
      MySQL.language.data.of({
        autocomplete: columns.map((name) => ({ label: name, apply: quoteName(name), type: "property" })),
      }),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      Prec.highest(
        keymap.of([
          {
            key: "Mod-Enter",
            run: () => {
              run.current?.();
              return true;
            },
          },
        ]),
      ),
    ],
    [tables, columns],
  );
  return (
    <Paper withBorder fz="sm" radius={0}>
      <CodeMirror
        value={value}
        onChange={onChange}
        extensions={extensions}
        theme={useComputedColorScheme()}
        minHeight="9em"
        indentWithTab={false}
        basicSetup={{ foldGutter: false }}
      />
    </Paper>
  );
}
