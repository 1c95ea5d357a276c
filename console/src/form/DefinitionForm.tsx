import { Button, Group, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { useLocation, useNavigate, useParams } from "react-router";
import { call, Problem, path } from "../api/client";
import { queries, useGet } from "../api/hooks";
import type { Definition, Resource } from "../api/types";
import { askFirst } from "../parts/Action";
import { Failure, Loaded } from "../parts/Loaded";
import { Page, Section } from "../parts/layout";
import { withClearedSecrets } from "./draft";
import type { Editing } from "./Fields";

interface Props {
  /** Such as `job`. */
  kind: string;
  start: Definition;
  submit?: string;
  children: (editing: Editing, isNew: boolean) => ReactNode;
  /** Values for what the draft leaves out. */
  defaults?: (draft: Definition, name: string) => Definition;
  /** What saving the draft would destroy. If there is anything, the user is asked first. */
  warning?: (draft: Definition, isNew: boolean) => string | undefined;
  /** Shows what the draft would do, and changes nothing. */
  preview?: (draft: Definition, url: string) => Promise<ReactNode>;
}

/** Makes a resource, or edits the one that the route names. */
export function DefinitionForm(props: Props) {
  const { name } = useParams();
  const handedOver = useLocation().state as Definition | null;
  const stored = useGet<Resource<Definition, unknown>>(name && path`/${props.kind}s/${name}`);
  return (
    <Page title={name ? `Edit ${name}` : `New ${props.kind}`}>
      {name ? (
        <Loaded query={stored}>
          {({ definition }) => stored.isFetchedAfterMount && <Form {...props} start={definition} existing={name} />}
        </Loaded>
      ) : (
        <Form {...props} start={{ ...props.start, ...handedOver }} />
      )}
    </Page>
  );
}

function Form({ kind, start, submit, children, defaults, warning, preview, existing }: Props & { existing?: string }) {
  const navigate = useNavigate();
  // Not state, so that typing it does not redraw a long list of tables.
  const nameInput = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState(start);
  const nameNow = () => existing ?? (nameInput.current?.value || "preview");
  const urlNow = () => path`/${kind}s/${nameNow()}`;
  const previewing = useMutation({ mutationFn: async () => preview?.(draft, urlNow()) });
  const saving = useMutation({
    mutationFn: async () => {
      const [name, url] = [nameNow(), urlNow()];
      if (!existing)
        await requireUnused(url, `a ${kind} named '${name}' exists already. Choose another name, or edit it.`);
      await call("PUT", url, { ...defaults?.(draft, name), ...withClearedSecrets(draft, start) });
      return url;
    },
    onSuccess: (url) => {
      queries.invalidateQueries();
      navigate(url);
    },
  });
  const label = (!existing && submit) || "Save";
  const onChange = (next: Definition) => {
    setDraft(next);
    previewing.reset();
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const loss = warning?.(draft, !existing);
        if (loss) askFirst(label, loss, saving.mutate);
        else saving.mutate();
      }}
    >
      <Stack maw={980}>
        {!existing && (
          <TextInput
            label="Name"
            description="Letters, digits, _ and -"
            pattern="\w[\w\-]{0,99}"
            required
            autoFocus
            maw={482}
            ref={nameInput}
          />
        )}
        {children({ draft, onChange }, !existing)}
        {previewing.data && (
          <div ref={reveal}>
            <Section title="Preview">{previewing.data}</Section>
          </div>
        )}
        <Stack pos="sticky" bottom={0} py="sm" bg="var(--mantine-color-body)" style={{ zIndex: 3 }}>
          <Failure error={saving.error ?? previewing.error} />
          <Group>
            <Button type="submit" loading={saving.isPending}>
              {label}
            </Button>
            {preview && (
              <Button
                variant="default"
                loading={previewing.isPending}
                onClick={() => {
                  saving.reset();
                  previewing.mutate();
                }}
              >
                Preview
              </Button>
            )}
            <Button variant="subtle" onClick={() => navigate(existing ? urlNow() : `/${kind}s`)}>
              Cancel
            </Button>
          </Group>
        </Stack>
      </Stack>
    </form>
  );
}

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "start" });
}

// A PUT would replace what has the name.
async function requireUnused(url: string, refusal: string) {
  try {
    await call("GET", url);
  } catch (failure) {
    if (failure instanceof Problem && failure.status === 404) return;
    throw failure;
  }
  throw new Problem(409, refusal);
}
