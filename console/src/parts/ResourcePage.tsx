import { Code, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { useParams } from "react-router";
import { path } from "../api/client";
import { useGet } from "../api/hooks";
import type { Definition, Health, Resource } from "../api/types";
import { duration } from "../format";
import { ListAt, type ListColumn } from "./List";
import { Failure, Loaded } from "./Loaded";
import { FormLink, Page, State, TextLink } from "./layout";
import { Upkeep } from "./Upkeep";

type AnyResource = Resource<Definition, Partial<Health>>;

interface PageProps<R> {
  kind: string;
  /** What deleting it does. Without it, the resource is neither edited nor deleted. */
  deleting?: string;
  actions?: (resource: R, url: string) => ReactNode;
  children: (resource: R, url: string) => ReactNode;
}

/** The page of the resource that the route names, kept live. */
export function ResourcePage<R extends AnyResource>({ kind, deleting, actions, children }: PageProps<R>) {
  const url = path`/${kind}s/${useParams().name ?? ""}`;
  return (
    <Stack>
      <Loaded query={useGet<R>(url, { live: true })}>
        {(resource) => (
          <Page
            title={resource.name}
            state={resource.status.state}
            actions={
              <>
                {actions?.(resource, url)}
                {deleting && (
                  <Upkeep name={resource.name} url={url} state={resource.status.state} deleting={deleting} />
                )}
              </>
            }
          >
            <Failure error={resource.status.error} />
            {children(resource, url)}
          </Page>
        )}
      </Loaded>
    </Stack>
  );
}

interface ListProps<R> {
  kind: string;
  title: string;
  empty: ReactNode;
  columns: ListColumn<R>[];
  children?: ReactNode;
}

export function ResourceList<R extends AnyResource>({ kind, title, empty, columns, children }: ListProps<R>) {
  return (
    <Page title={title} actions={<FormLink to={`/new/${kind}`} main>{`New ${kind}`}</FormLink>}>
      <ListAt<R>
        url={`/${kind}s`}
        live
        empty={empty}
        search={({ name }) => name}
        columns={[["Name", ({ name }) => <TextLink to={path`/${kind}s/${name}`}>{name}</TextLink>], ...columns]}
      />
      {children}
    </Page>
  );
}

export const HEALTH_COLUMNS: ListColumn<{ status: Health }>[] = [
  ["State", ({ status }) => <State of={status.state} />],
  ["Lag", ({ status }) => duration(status.lag_seconds), "right"],
];

export function DefinitionText({ of }: { of: Definition }) {
  return <Code block>{JSON.stringify(of, null, 2)}</Code>;
}
