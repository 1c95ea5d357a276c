import { MySQL, schemaCompletionSource, sql } from "@codemirror/lang-sql";
import { Paper, useComputedColorScheme } from "@mantine/core";
import CodeMirror, { EditorView, keymap, Prec } from "@uiw/react-codemirror";
import { useMemo, useRef } from "react";
import { quoteName } from "../api/client";
import { columnsIn, tables } from "../sql/completions";

type Source = ReturnType<typeof schemaCompletionSource>;

// The sources wait for the names, so that what is typed before they arrive is completed too.
const completeTable: Source = async (context) => {
  const schema = Object.fromEntries((await tables()).map((table) => [table.join("."), []]));
  return schemaCompletionSource({ dialect: MySQL, schema })(context);
};

const completeColumn: Source = async (context) => {
  const word = context.matchBefore(/\w*/);
  if (!word || (!word.text && !context.explicit)) return null;
  const names = await columnsIn(context.state.doc.toString());
  const options = names.map((name) => ({ label: name, apply: quoteName(name), type: "property" }));
  return { from: word.from, options, validFor: /^\w*$/ };
};

interface Props {
  value: string;
  onChange: (sql: string) => void;
  onRun?: () => void;
}

export default function SqlInput({ value, onChange, onRun }: Props) {
  const run = useRef(onRun);
  run.current = onRun;
  const extensions = useMemo(
    () => [
      // Of the editor's dialects, it is the one that quotes names as ClickHouse does.
      sql({ dialect: MySQL, upperCaseKeywords: true }),
      [completeTable, completeColumn].map((autocomplete) => MySQL.language.data.of({ autocomplete })),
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
    [],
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
