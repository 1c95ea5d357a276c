import type { Definition } from "../api/types";

const MASK = "********";

/** The value under a key such as `from.path`. */
export function valueAt(draft: Definition, key: string): unknown {
  return key.split(".").reduce<unknown>((part, step) => (part as Definition | undefined)?.[step], draft);
}

/** An empty value is left out, so that the API's default holds. */
export function withValue(draft: Definition, steps: string[], value: unknown): Definition {
  const [step = "", ...deeper] = steps;
  const inner = Object.hasOwn(draft, step) ? (draft[step] as Definition) : {};
  const next = deeper.length ? withValue(inner, deeper, value) : value;
  const { [step]: _old, ...others } = draft;
  return isEmpty(next) ? others : { ...others, [step]: next };
}

export function without(draft: Definition, keys: string[]): Definition {
  return keys.reduce((rest, key) => withValue(rest, key.split("."), undefined), draft);
}

/** The API keeps a secret that an edit leaves out, and removes one that is empty. */
export function withClearedSecrets(draft: Definition, stored: Definition): Definition {
  const secrets = Object.keys(stored).filter((key) => stored[key] === MASK);
  return { ...Object.fromEntries(secrets.map((key) => [key, ""])), ...draft };
}

function isEmpty(value: unknown): boolean {
  return value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
}
