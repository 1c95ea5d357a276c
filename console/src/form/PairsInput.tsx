import { Button, CloseButton, Group, Input, Stack, Textarea, TextInput } from "@mantine/core";
import { useRef, useState } from "react";

const CODE = { input: { fontFamily: "var(--mantine-font-family-monospace)" } };

interface Props {
  label: string;
  description?: string;
  required?: boolean;
  /** One pair, as `name: value`. */
  example?: string;
  value: unknown;
  set: (value: unknown) => void;
}

interface Pair {
  id: number;
  name: string;
  text: string;
}

/** A map, as one row for each entry. A value may have several lines. */
export function PairsInput({ example = "", value, set, ...wrapper }: Props) {
  const [pairs, setPairs] = useState<Pair[]>(() => {
    const stored = Object.entries(value ?? {}).map(([name, text], id) => ({ id, name, text: String(text) }));
    return stored.length ? stored : [{ id: 0, name: "", text: "" }];
  });
  const firstAdded = useRef(pairs.length).current;
  const nextId = useRef(firstAdded);
  const change = (next: Pair[]) => {
    setPairs(next);
    set(Object.fromEntries(next.filter(isFilled).map(({ name, text }) => [name.trim(), text])));
  };
  const edit = (pair: Pair, part: Partial<Pair>) =>
    change(pairs.map((other) => (other === pair ? { ...pair, ...part } : other)));
  const [exampleName, exampleText] = example.split(": ");
  return (
    <Input.Wrapper {...wrapper} labelElement="div">
      <Stack gap="xs" mt={4} align="flex-start">
        {pairs.map((pair, place) => {
          const title = `${wrapper.label} ${place + 1}`;
          const required = isFilled(pair) || (wrapper.required && place === 0);
          const isRepeat = pairs.slice(0, place).some(({ name }) => name.trim() && name.trim() === pair.name.trim());
          const error = isRepeat ? "An earlier row has this name." : "";
          return (
            <Group key={pair.id} gap="xs" wrap="nowrap" align="flex-start" w="100%">
              <TextInput
                aria-label={`${title}: name`}
                ref={(input) => input?.setCustomValidity(error)}
                placeholder={exampleName}
                value={pair.name}
                onChange={(event) => edit(pair, { name: event.target.value })}
                autoFocus={pair.id >= firstAdded}
                w="30%"
                {...{ required, error }}
              />
              <Textarea
                aria-label={`${title}: value`}
                placeholder={exampleText}
                value={pair.text}
                onChange={(event) => edit(pair, { text: event.target.value })}
                required={required}
                autosize
                flex={1}
                styles={CODE}
              />
              <CloseButton
                aria-label={`${title}: remove`}
                mt={4}
                onClick={() => change(pairs.filter((other) => other !== pair))}
              />
            </Group>
          );
        })}
        <Button
          size="compact-sm"
          variant="subtle"
          aria-label={`Add to ${wrapper.label}`}
          onClick={() => change([...pairs, { id: nextId.current++, name: "", text: "" }])}
        >
          Add another
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}

function isFilled({ name, text }: Pair): boolean {
  return (name + text).trim() !== "";
}
