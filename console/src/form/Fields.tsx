import {
  Autocomplete,
  Grid,
  Input,
  MultiSelect,
  NumberInput,
  PasswordInput,
  Select,
  Switch,
  TagsInput,
  Textarea,
  TextInput,
} from "@mantine/core";
import { lazy, Suspense } from "react";
import type { Definition } from "../api/types";
import { Waiting } from "../parts/Loaded";
import { valueAt, withValue } from "./draft";
import { PairsInput } from "./PairsInput";

const SqlInput = lazy(() => import("../parts/SqlInput"));
const MOST_OFFERED = 100;

export interface Field {
  /** Where the value lies in the definition, such as `from.path`. */
  key: string;
  label: string;
  kind?: "number" | "secret" | "switch" | "choice" | "choices" | "list" | "lines" | "pairs" | "sql";
  options?: string[];
  /** The default, or an example. */
  hint?: string;
  help?: string;
  required?: boolean;
}

export interface Editing {
  draft: Definition;
  onChange: (draft: Definition) => void;
}

export function Fields({ of, draft, onChange }: Editing & { of: Field[] }) {
  return (
    <Grid align="flex-end">
      {of.map((field) => (
        <Grid.Col key={field.key} span={{ base: 12, md: /lines|pairs|sql/.test(field.kind ?? "") ? 12 : 6 }}>
          <FieldInput
            field={field}
            value={valueAt(draft, field.key)}
            set={(value) => onChange(withValue(draft, field.key.split("."), value))}
          />
        </Grid.Col>
      ))}
    </Grid>
  );
}

interface InputProps {
  field: Field;
  value: unknown;
  set: (value: unknown) => void;
}

function FieldInput({ field, value, set }: InputProps) {
  const { label, help: description, required, options } = field;
  const data = options && [...new Set(options)];
  const common = { label, description, required, placeholder: field.hint };
  const text = String(value ?? "");
  const texts = (value ?? []) as string[];
  const typed = { ...common, value: text, onChange: (event: { target: { value: string } }) => set(event.target.value) };
  switch (field.kind) {
    case "number":
      return <NumberInput {...common} value={text} onChange={set} allowDecimal={false} hideControls />;
    case "secret":
      // A stored secret comes as a mask, which typing must replace and not extend.
      return <PasswordInput {...typed} autoComplete="new-password" onFocus={(event) => event.target.select()} />;
    case "switch":
      return (
        <Switch
          label={label}
          description={description}
          checked={value === true}
          onChange={(e) => set(e.target.checked)}
        />
      );
    case "choice": {
      // What is stored stays a choice, even while its server does not list it.
      const choices = text && !data?.includes(text) ? [text, ...(data ?? [])] : data;
      return (
        <Select {...common} data={choices} value={text || null} onChange={set} allowDeselect={!required} searchable />
      );
    }
    case "choices":
      return <MultiSelect {...common} data={data} value={texts} onChange={set} searchable limit={MOST_OFFERED} />;
    case "list":
      return <TagsInput {...common} data={data} value={texts} onChange={set} splitChars={[]} limit={MOST_OFFERED} />;
    case "lines":
      return <Textarea {...typed} autosize minRows={1} maxRows={8} />;
    case "pairs":
      return <PairsInput {...{ label, description, required }} example={field.hint} value={value} set={set} />;
    case "sql":
      return (
        <Input.Wrapper label={label} description={description} required={required} labelElement="div">
          <Suspense fallback={<Waiting />}>
            <SqlInput value={text} onChange={set} />
          </Suspense>
        </Input.Wrapper>
      );
    default:
      return data ? (
        <Autocomplete {...common} data={data} value={text} onChange={set} limit={MOST_OFFERED} />
      ) : (
        <TextInput {...typed} />
      );
  }
}

export function MoreFields({ title = "More options", ...props }: Editing & { of: Field[]; title?: string }) {
  return props.of.length ? (
    // The browser cannot point to a faulty field that is hidden.
    <details onInvalidCapture={({ currentTarget }) => currentTarget.setAttribute("open", "")}>
      <summary style={{ cursor: "pointer", marginBottom: 8 }}>{title}</summary>
      <Fields {...props} />
    </details>
  ) : null;
}
