import { Alert, Button, Code, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";
import { call } from "../api/client";
import { useIsAdmin } from "../api/hooks";
import type { Connection, Report } from "../api/types";
import { List } from "../parts/List";
import { Loaded } from "../parts/Loaded";
import { FormLink, Panels, State } from "../parts/layout";
import { DefinitionText, ResourceList, ResourcePage } from "../parts/ResourcePage";
import { CONNECTION_TYPES } from "./ConnectionForm";

export function Connections() {
  return (
    <ResourceList<Connection>
      kind="connection"
      title="Connections"
      empty="Start with New connection."
      columns={[
        ["Type", ({ definition }) => CONNECTION_TYPES[definition.type]?.label],
        ["Address", addressOf],
        ["Used by", ({ status }) => Object.values(status).flat().join(", ")],
        ["Comment", ({ definition }) => definition.comment],
      ]}
    />
  );
}

export function addressOf({ definition: { host, port, url, brokers, uri, endpoint } }: Connection): string {
  return String(host ? `${host}:${port}` : (url ?? brokers ?? uri ?? endpoint ?? ""));
}

export function ConnectionPage() {
  const isAdmin = useIsAdmin();
  const isBuiltIn = ["lake", "clickhouse"].includes(useParams().name ?? "");
  return (
    <ResourcePage<Connection>
      kind="connection"
      deleting={
        isBuiltIn ? undefined : "Tarn forgets this connection and its secrets. Nothing changes on the server behind it."
      }
      actions={({ name, definition: { type } }) =>
        type === "mysql" ? (
          <FormLink to="/new/job" draft={{ source: name }} main>
            New job
          </FormLink>
        ) : (
          type !== "clickhouse" && (
            <FormLink to="/new/load" draft={{ from: { connection: name } }} main>
              New load
            </FormLink>
          )
        )
      }
    >
      {({ definition }, url) => (
        <Panels of={{ Checks: isAdmin && <Checks url={url} />, Definition: <DefinitionText of={definition} /> }} />
      )}
    </ResourcePage>
  );
}

function Checks({ url }: { url: string }) {
  const test = useQuery({ queryKey: ["test", url], queryFn: () => call<Report>("POST", `${url}/test`), gcTime: 0 });
  return (
    <>
      <Loaded query={test}>
        {({ findings }) =>
          findings ? (
            <List
              items={findings}
              empty="There is nothing to check."
              columns={[
                ["Outcome", (finding) => <State of={finding.outcome} />],
                ["Check", (finding) => finding.check],
                ["Finding", (finding) => finding.detail],
                ["Remedy", (finding) => finding.remedy && <Code>{finding.remedy}</Code>],
              ]}
            />
          ) : (
            !test.error && <Alert color="green">The connection works.</Alert>
          )
        }
      </Loaded>
      <Group>
        <Button variant="default" loading={test.isFetching} onClick={() => test.refetch()}>
          Test
        </Button>
      </Group>
    </>
  );
}
