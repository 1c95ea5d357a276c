import { Alert, Button, Code, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call, path } from "../api/client";
import { queries } from "../api/hooks";
import type { Definition } from "../api/types";
import { type Field, Fields } from "../form/Fields";
import { time } from "../format";
import { Action } from "../parts/Action";
import { GROWING, ListAt, type ListColumn } from "../parts/List";
import { Failure } from "../parts/Loaded";
import { Page, Panels, Section } from "../parts/layout";

interface Login {
  name: string;
  role: string;
  created_at: string;
}

interface AuditEntry {
  at: string;
  actor: string;
  address: string;
  action: string;
  status?: number;
}

const NAME_AND_ROLE: Field[] = [
  { key: "name", label: "Name", required: true },
  { key: "role", label: "Role", kind: "choice", required: true, options: ["viewer", "admin"] },
];

export function Access() {
  return (
    <Page title="Access">
      <Panels
        of={{
          Users: (
            <>
              <ListAt url="/users" empty="There are no users. Add one below." columns={loginColumns("users")} />
              <SmallForm
                title="Add or change a user"
                fields={[...NAME_AND_ROLE, { key: "password", label: "Password", kind: "secret" }]}
                send={({ name, ...user }) => call("PUT", path`/users/${String(name)}`, user)}
              />
            </>
          ),
          "API tokens": (
            <>
              <ListAt url="/tokens" empty="There are no tokens. Make one below." columns={loginColumns("tokens")} />
              <SmallForm
                title="Make a token"
                fields={[...NAME_AND_ROLE, { key: "expires_in", label: "Expires in", hint: "never, or such as 90d" }]}
                send={(token) => call("POST", "/tokens", token)}
              />
            </>
          ),
          Audit: (
            <ListAt<AuditEntry>
              url={`/audit${GROWING}`}
              empty="Nothing has been changed yet."
              columns={[
                ["Time", (entry) => time(entry.at)],
                ["Who", (entry) => entry.actor],
                ["From", (entry) => entry.address],
                ["What", (entry) => entry.action],
                ["Status", (entry) => entry.status, "right"],
              ]}
            />
          ),
        }}
      />
    </Page>
  );
}

function loginColumns(kind: string): ListColumn<Login>[] {
  return [
    ["Name", (login) => login.name],
    ["Role", (login) => login.role],
    ["Made", (login) => time(login.created_at)],
    [
      "",
      ({ name }) => (
        <Action
          small
          method="DELETE"
          url={path`/${kind}/${name}`}
          warning={`${name} is shut out at once.`}
          done="Removed."
        >
          Remove
        </Action>
      ),
      "right",
    ],
  ];
}

function SmallForm(props: {
  title: string;
  fields: Field[];
  send: (draft: Definition) => Promise<{ token?: string }>;
}) {
  const [draft, setDraft] = useState<Definition>({});
  const sending = useMutation({
    mutationFn: () => props.send(draft),
    onSuccess: () => {
      setDraft({});
      queries.invalidateQueries();
    },
  });
  return (
    <Section title={props.title}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          sending.mutate();
        }}
      >
        <Stack>
          <Fields of={props.fields} draft={draft} onChange={setDraft} />
          <Failure error={sending.error} />
          {sending.data?.token && (
            <Alert color="green">
              Copy it now, since it is shown only once: <Code>{sending.data.token}</Code>
            </Alert>
          )}
          <Group>
            <Button type="submit" loading={sending.isPending}>
              Save
            </Button>
          </Group>
        </Stack>
      </form>
    </Section>
  );
}
