import { Button, Group, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useLocation, useNavigate, useParams } from "react-router";
import { call, Problem, path } from "../api/client";
import { queries, useGet } from "../api/hooks";
import type { Definition, Resource } from "../api/types";
import { Failure, Loaded } from "../parts/Loaded";
import { Page, Section } from "../parts/layout";
import type { Editing } from "./Fields";

interface Props {
  /** Such as `job`. */
  kind: string;
  start: Definition;
  submit?: string;
  children: (editing: Editing, isNew: boolean) => ReactNode;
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

function Form({ kind, start, submit, children, preview, existing }: Props & { existing?: string }) {
  const navigate = useNavigate();
  const [name, setName] = useState(existing ?? "");
  const [draft, setDraft] = useState(start);
  const url = path`/${kind}s/${name || "preview"}`;
  const previewing = useMutation({ mutationFn: async () => preview?.(draft, url) });
  const saving = useMutation({
    mutationFn: async () => {
      if (!existing)
        await requireUnused(url, `a ${kind} named '${name}' exists already. Choose another name, or edit it.`);
      return call("PUT", url, draft);
    },
    onSuccess: () => {
      queries.invalidateQueries();
      navigate(url);
    },
  });
  const onChange = (next: Definition) => {
    setDraft(next);
    previewing.reset();
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate();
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
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        )}
        {children({ draft, onChange }, !existing)}
        <Failure error={saving.error ?? previewing.error} />
        <Group>
          <Button type="submit" loading={saving.isPending}>
            {(!existing && submit) || "Save"}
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
          <Button variant="subtle" onClick={() => navigate(existing ? url : `/${kind}s`)}>
            Cancel
          </Button>
        </Group>
        {previewing.data && <Section title="Preview">{previewing.data}</Section>}
      </Stack>
    </form>
  );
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
