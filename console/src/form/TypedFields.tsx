import { SegmentedControl } from "@mantine/core";
import { type Editing, type Field, Fields, MoreFields } from "./Fields";

export interface FormType {
  label: string;
  fields: Field[];
  more: Field[];
}

interface Props extends Editing {
  types: Record<string, FormType>;
  isNew: boolean;
  /** The keys that outlast a change of type. */
  kept?: string[];
}

/** The fields of a definition whose `type` decides which it has. */
export function TypedFields({ types, isNew, kept = [], ...editing }: Props) {
  const type = String(editing.draft.type);
  return (
    <>
      {isNew && (
        <SegmentedControl
          aria-label="Type"
          data={Object.entries(types).map(([value, { label }]) => ({ value, label }))}
          value={type}
          onChange={(chosen) =>
            editing.onChange({ ...Object.fromEntries(kept.map((key) => [key, editing.draft[key]])), type: chosen })
          }
        />
      )}
      <Fields of={types[type]?.fields ?? []} {...editing} />
      <MoreFields of={types[type]?.more ?? []} {...editing} />
    </>
  );
}
