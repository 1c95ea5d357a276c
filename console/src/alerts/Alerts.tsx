import type { Resource } from "../api/types";
import { DefinitionForm } from "../form/DefinitionForm";
import type { Field } from "../form/Fields";
import { type FormType, TypedFields } from "../form/TypedFields";
import { time } from "../format";
import { Action } from "../parts/Action";
import { GROWING, ListAt } from "../parts/List";
import { Section } from "../parts/layout";
import { DefinitionText, ResourceList, ResourcePage } from "../parts/ResourcePage";

type Alert = Resource<{ type: string; events: string[]; only?: string[] }, { target: string; error?: string }>;

interface Incident {
  alert: string;
  subject: string;
  detail: string;
  started_at: string;
  ended_at?: string;
}

const OF_INCIDENTS = ["failure", "lag", "recovery"];

function when(options: string[]): Field[] {
  return [
    { key: "events", label: "Events", kind: "choices", options, hint: OF_INCIDENTS.join(", ") },
    { key: "only", label: "Only for", kind: "list", hint: "job/NAME, layer/NAME or load/NAME" },
    { key: "lag", label: "Lag that is trouble", hint: "5m" },
    { key: "after", label: "How long trouble must last", hint: "30s" },
  ];
}

const TYPES: Record<string, FormType> = {
  webhook: {
    label: "Webhook",
    fields: [
      { key: "url", label: "URL", kind: "secret", required: true },
      { key: "secret", label: "Secret that signs each body", kind: "secret" },
      ...when([...OF_INCIDENTS, "sync", "refresh", "schema_change"]),
    ],
    more: [],
  },
  email: {
    label: "Email",
    fields: [
      { key: "host", label: "SMTP host", required: true },
      { key: "port", label: "Port", kind: "number", hint: "587" },
      { key: "user", label: "User" },
      { key: "password", label: "Password", kind: "secret" },
      { key: "from", label: "From", required: true },
      { key: "to", label: "To", kind: "list" },
      ...when(OF_INCIDENTS),
    ],
    more: [
      { key: "tls", label: "TLS", kind: "choice", hint: "starttls", options: ["starttls", "implicit", "disabled"] },
      { key: "tls_ca", label: "Certificates to trust", kind: "lines", hint: "PEM" },
    ],
  },
};

export function Alerts() {
  return (
    <ResourceList<Alert>
      kind="alert"
      title="Alerts"
      empty="An alert tells you of failures and lag, by email or webhook. Start with New alert."
      columns={[
        ["Sent to", ({ status }) => status.target],
        ["Events", ({ definition }) => definition.events.join(", ")],
        ["For", ({ definition }) => definition.only?.join(", ") || "everything"],
      ]}
    >
      <Section title="Incidents">
        <ListAt<Incident>
          url={`/incidents${GROWING}`}
          live
          empty="No alert has had anything to report."
          columns={[
            ["Began", (incident) => time(incident.started_at)],
            ["Ended", (incident) => time(incident.ended_at)],
            ["Alert", (incident) => incident.alert],
            ["Subject", (incident) => incident.subject],
            ["Detail", (incident) => incident.detail],
          ]}
        />
      </Section>
    </ResourceList>
  );
}

export function AlertPage() {
  return (
    <ResourcePage<Alert>
      kind="alert"
      deleting="Nobody is told through this alert any more."
      actions={(_, url) => (
        <Action url={`${url}/test`} done="The test was delivered.">
          Send a test
        </Action>
      )}
    >
      {({ definition }) => <DefinitionText of={definition} />}
    </ResourcePage>
  );
}

export function AlertForm() {
  return (
    <DefinitionForm kind="alert" start={{ type: "webhook" }}>
      {(editing, isNew) => <TypedFields types={TYPES} kept={["only"]} isNew={isNew} {...editing} />}
    </DefinitionForm>
  );
}
